/* For the harnesses that go through the public API. */
#pragma once

#include "fuzz/fuzz.h"
#include "tepui/tepui.h"

/* The third byte of a module's generator word. */
enum {
   FUZZ_SPIRV_ROBUST = 1 << 0,
   FUZZ_SPIRV_NARROWEST = 1 << 1,
   FUZZ_SPIRV_WIDEST = 1 << 2,
   FUZZ_SPIRV_LISTINGS = 1 << 3,
   FUZZ_SPIRV_ANALYSIS = 1 << 4,
};

static inline tepui_context *
fuzz_context(void)
{
   static tepui_context *context;
   if (!context)
      context = tepui_context_create();
   FUZZ_EXPECT(context);
   return context;
}

/* A call may refuse its input, with a message; any other failure is a finding. */
static inline bool
fuzz_accepted(tepui_status status)
{
   const char *message = tepui_context_error(fuzz_context());
   if (status != TEPUI_OK && status != TEPUI_ERROR_INVALID && status != TEPUI_ERROR_UNSUPPORTED)
      fuzz_fail("%s", message);
   FUZZ_EXPECT((status == TEPUI_OK) == !message[0]);
   return status == TEPUI_OK;
}
