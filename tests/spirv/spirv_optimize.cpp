#include "spirv/spirv_optimize.h"

#include <algorithm>
#include <cstdlib>
#include <spirv-tools/optimizer.hpp>

uint32_t *
spirv_optimize(const uint32_t *words, size_t *num_words)
{
   spvtools::OptimizerOptions options;
   options.set_run_validator(false);
   std::vector<uint32_t> result;
   spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_5);
   if (!optimizer.RegisterPerformancePasses().Run(words, *num_words, &result, options))
      return nullptr;

   auto *copy = static_cast<uint32_t *>(std::malloc(result.size() * sizeof(uint32_t)));
   if (copy)
      std::copy(result.begin(), result.end(), copy);
   *num_words = result.size();
   return copy;
}
