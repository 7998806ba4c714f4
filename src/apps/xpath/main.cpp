// windrow-xpath: checks a job's XPath expressions, which are its arguments, for `windrow`.
// At the first wrong one, it prints its number and what is wrong, and fails.

#include <cstdio>
#include <pugixml.hpp>

int main(int argument_count, char** arguments) {
    for (int number = 1; number < argument_count; ++number) {
        try {
            const pugi::xpath_query query(arguments[number]);
        } catch (const pugi::xpath_exception& error) {
            std::printf("%d %s, at character %td", number, error.what(), error.result().offset + 1);
            return 1;
        }
    }
}
