#pragma once

#include <map>

namespace windrow::formats {

/// The code page for the number by which Windows names a font's charset, or 0.
inline unsigned code_page_of_charset(int charset) {
    static const std::map<int, unsigned> pages = {
        {0, 1252},   {2, 1252},   {77, 10000}, {78, 932},   {79, 949},   {80, 936},   {81, 950},
        {85, 10006}, {86, 10081}, {88, 10029}, {89, 10007}, {128, 932},  {129, 949},  {130, 1361},
        {134, 936},  {136, 950},  {161, 1253}, {162, 1254}, {163, 1258}, {177, 1255}, {178, 1256},
        {186, 1257}, {204, 1251}, {222, 874},  {238, 1250}, {254, 437},  {255, 850}};
    const auto found = pages.find(charset);
    return found == pages.end() ? 0 : found->second;
}

}  // namespace windrow::formats
