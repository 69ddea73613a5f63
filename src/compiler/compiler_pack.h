/* A pipeline's binaries as one run of bytes, for caches. Only the same build can read it. */
#pragma once

#include "compiler/compiler.h"

const uint8_t *compiler_pack(util_arena *arena, const compiler_binary *binaries, uint32_t count,
                             size_t *size);

/* The binaries point into `data`. False unless it holds exactly that many. */
bool compiler_unpack(const uint8_t *data, size_t size, compiler_binary *binaries, uint32_t count);
