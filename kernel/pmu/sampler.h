/* Turns an interrupt into a record. Nothing here may fault: an IRET would unblock NMIs. */
#pragma once

#include "kernel/endpoint.h"

void sampler_record(struct ring *ring, const struct registers *interrupted);
