/* Tepui's Gallium driver, which serves every GPU of the hardware interface. */
#pragma once

#include "gallium/include/pipe_context.h"

/* Whether the user has asked for a GPU, even one that will fail to open. */
bool tgal_is_wanted(void);

/* Opens the first such GPU. */
pipe_screen *tgal_screen_create(util_error *error);
