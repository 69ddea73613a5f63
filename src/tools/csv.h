/* CSV as RFC 4180 quotes it. */
#pragma once

#include <stdio.h>

/* Writes one field. Text that a spreadsheet would take for a formula gets an apostrophe first. */
void csv_write_text(FILE *out, const char *text);
