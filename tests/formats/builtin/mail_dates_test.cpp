#include "formats/builtin/mail/mail_dates.h"

#include <fmt/core.h>
#include <gmime/gmime.h>

#include "base/time.h"
#include "formats/builtin/mail/mailboxes.h"
#include "recorder.h"

namespace windrow {
namespace {

Strings of_mail_with(const std::string& headers, Field field) {
    return parse(headers + "\nFrom: a@x\n\nbody", "message/rfc822").of(field);
}

TEST(MailDates, TheQuickParserAgreesWithGmime) {
    start_gmime();
    std::mt19937 random(1);
    const Strings months = {"Jan", "Feb", "Apr", "Dec", "may", "June"};
    for (int round = 0; round < 5000; ++round) {
        const std::string& month = months[random() % months.size()];
        const uint64_t day = 1 + random() % 31;
        const uint64_t year = 1960 + random() % 100;
        const uint64_t second = random() % 86'400;
        const std::string time =
            fmt::format("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
        const uint64_t quarters = random() % 56;
        const std::string zone =
            fmt::format("{}{:02}{:02}", round % 2 == 0 ? '+' : '-', quarters / 4, quarters % 4 * 15);
        for (const std::string& text :
             {fmt::format("Mon, {} {} {} {} {} (XYZ)", day, month, year, time, zone),
              fmt::format("{:02} {} {} {}", day, month, year, time),
              fmt::format("Tue {} {:2} {} {}", month, day, time, year)}) {
            GDateTime* date = g_mime_utils_header_decode_date(text.c_str());
            ASSERT_EQ(parse_mail_date(text), date ? std::optional(g_date_time_to_unix(date)) : std::nullopt)
                << text;
            if (date != nullptr) g_date_time_unref(date);
        }
    }
}

TEST(MailDates, TheLastStopGivesTheReceivedTime) {
    const std::string earlier = "\nReceived: by a; 5 Mar 2019 09:00:00 +0000";
    for (const char* last : {"Received: by b;\n\tTue, 5 Mar\n 2019 11:00:00 +0100",
                             "Received: by b (c; d); 5 Mar 2019 10:00 GMT (from e; f)",
                             "Received: by c\nReceived: by b; 5 Mar 2019 10:00:00 -0000",
                             "Received: by c; 1 Jan 1970 00:00:00 +0000\nReceived: by b; 5 Mar 2019 10:00:00",
                             "Received: by b; 5 Mar 2019 09:30:00\nDelivery-date: Tue Mar  5 10:00:00 2019"})
        EXPECT_EQ(of_mail_with(last + earlier, Field::received), Strings{"2019-03-05T10:00:00Z"}) << last;
}

TEST(MailDates, AFromLineHasADateUnlessItIsAConstant) {
    for (const char* line :
         {"From a@x Tue Mar  5 10:00:00 2019\r\n", "From 17@xxx Tue Mar 05 11:00:00 +0100 2019",
          "From - Tue Mar 5 10:00 2019 remote from host", "From a Tue, 5 Mar 2019 10:00:00 +0000"})
        EXPECT_EQ(format_utc(parse_from_line_date(line).value_or(0)), "2019-03-05T10:00:00Z") << line;
    for (const char* line : {"From - Thu Jan  1 00:00:00 1970", "From - Mon Jan 1 00:00:00 1965",
                             "From 1a2b Mon Sep 17 00:00:00 2001\n", "From a@x", ""})
        EXPECT_EQ(parse_from_line_date(line), std::nullopt) << line;
}

TEST(MailProperties, ComeOnlyFromValuesThatMeanThem) {
    EXPECT_EQ(of_mail_with("Status: 5.1.1 Refused\nImportance: vital\nSensitivity: x\nX-Status: Failed\n"
                           "X-Gmail-Labels: Unread things\nThread-Index:",
                           Field::property),
              Strings{});
    EXPECT_EQ(of_mail_with("X-Priority: 1\nIMPORTANCE: Low\nSensitivity: Company-Confidential\nStatus: O",
                           Field::property),
              (Strings{"importance=low", "sensitivity=confidential", "read_status=unread"}));
}

}  // namespace
}  // namespace windrow
