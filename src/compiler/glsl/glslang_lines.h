/* For a module that is to have line numbers. */
#pragma once

namespace glslang
{
class TIntermediate;
}

/* Call between linking and making SPIR-V. */
void glslang_complete_lines(glslang::TIntermediate &tree);
