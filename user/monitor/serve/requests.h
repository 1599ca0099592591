/* Does what the tool asks; lib/serial/service.h lists that. */
#pragma once

/* Returns when the session is over, or at once if there is none. */
void requests_serve(void);
