#include "targets.h"

static const char *
op_name(unsigned op)
{
   static const char *const names[] = {"op", "use", "branch", "load", "store"};
   return names[op - MIR_OP_FIRST_TARGET];
}

mir_traits
test_describe(const mir_instr *instr)
{
   switch (instr->op) {
   case TEST_OP_LOAD: return (mir_traits){MIR_MOTION_LOAD, 1};
   case TEST_OP_STORE: return (mir_traits){MIR_MOTION_STORE, 1};
   default: return (mir_traits){MIR_MOTION_ALU};
   }
}

const test_target test_amd_like = {
   .mir = {{{"s", MIR_LINEAR, 0, 104, 4}, {"v", MIR_LOGICAL, 256, 256, 1}}, 2, op_name},
   .sizes = {"\1\1\1\2\2\2\3\4\10", "\1\1\1\1\1\2\3\4"},
};

const test_target test_intel_like = {
   .mir = {{{"u", MIR_LINEAR, 0, 256, 8},
            {"g", MIR_LOGICAL, 256, 256, 2},
            {"f", MIR_LOGICAL, 512, 64, 2}},
           3,
           op_name},
   .sizes = {"\1\1\2\10", "\1\2\2\2\4\4\6\10\20", "\1\1\2"},
   .has_fixed_operands = true,
};

const test_target test_agx_like = {
   .mir = {{{"h", MIR_LOGICAL, 0, 256, 8}}, 1, op_name},
   .sizes = {"\1\1\2\2\2\3\4\4\6\10"},
};
