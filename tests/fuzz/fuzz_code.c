/* Machine code, bare or in an ELF file, through the disassembler of each target. */
#include "fuzz/fuzz_api.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   const tepui_target *target;
   for (uint32_t i = 0; (target = tepui_target_at(i)); i++) {
      uint32_t subgroup_size =
         size && data[size - 1] & 1 ? tepui_target_max_subgroup_size(target) : 0;
      const char *text;
      fuzz_accepted(tepui_disassemble(fuzz_context(), target, data, size, subgroup_size, &text));
   }
   return 0;
}
