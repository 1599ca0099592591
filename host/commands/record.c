#include "host/commands/live_profile.h"

static const struct host_command host = {
    .name = "record", .record = live_profile_record, .finish = live_profile_finish};

HOST_COMMAND(host);
