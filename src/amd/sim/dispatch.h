/* Launches the workgroups of a compute dispatch. */
#pragma once

#include "amd/sim/registers.h"
#include "sim/device.h"

#define AMDSIM_CLOCK_KHZ 100000
#define AMDSIM_RENDER_BACKENDS 16
#define AMDSIM_ENABLED_BACKENDS 0xff0fu

typedef enum amdsim_unit {
   AMDSIM_SALU,
   AMDSIM_CONTROL, /* branches, waits and barriers */
   AMDSIM_SMEM,
   AMDSIM_VALU,
   AMDSIM_LDS,
   AMDSIM_VMEM,
   AMDSIM_UNIT_COUNT,
} amdsim_unit;

typedef struct amdsim_statistics {
   uint64_t dispatches, draws, waves;
   uint64_t invocations, pixels; /* of compute and pixel shaders */
   uint64_t passed_samples[AMDSIM_RENDER_BACKENDS];
   uint64_t instructions[AMDSIM_UNIT_COUNT];
} amdsim_statistics;

/* What lasts from one dispatch or draw to the next: each worker's waves and decoded instructions.
 */
typedef struct amdsim_engine amdsim_engine;

amdsim_engine *amdsim_engine_create(void);
void amdsim_engine_destroy(amdsim_engine *engine);

typedef struct amdsim_submission {
   sim_device *device;
   amdsim_engine *engine;
   const sim_vm *vm;
   amdsim_statistics statistics;
   char fault[SIM_MESSAGE_SIZE];
} amdsim_submission;

/* `size` and `initiator` are the packet's. Returns false after a fault, with its message. */
bool amdsim_dispatch(amdsim_submission *submission, const amdsim_registers *registers,
                     const uint32_t size[3], uint32_t initiator);

static inline uint64_t
amdsim_clock(void)
{
   return (uint64_t)sim_now_ns() / (1000000 / AMDSIM_CLOCK_KHZ);
}
