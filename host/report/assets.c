#include "host/report/assets.h"

#include "host/os/embed.h"

EMBED(asset_flame_css, "host/report/assets/flame.css");
EMBED(asset_flame_js, "host/report/assets/flame.js");
EMBED(asset_report_css, "host/report/assets/report.css");
EMBED(asset_report_js, "host/report/assets/report.js");
