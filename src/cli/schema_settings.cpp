#include "cli/setting_lists.h"

namespace windrow {

SettingList schema_settings(Settings& settings) {
    Schema& schema = settings.schema();
    return {
        switch_setting("index.text", schema.text),
        switch_setting("index.fulltext", schema.fulltext),
        switch_setting("index.positions", schema.positions),
        list_setting("index.stop_words", schema.stop_words),
        switch_setting("index.addresses", schema.addresses),
        list_setting("index.domains", schema.domains),
    };
}

}  // namespace windrow
