/* What became of one script on one device. It holds no pointers, so processes can share it. */
#pragma once

#include "util/macros.h"

typedef enum run_verdict {
   RUN_PASS,
   RUN_FAIL,
   RUN_SKIP,
} run_verdict;

typedef struct run_outcome {
   run_verdict verdict;
   bool was_refused; /* the driver could not make a pipeline that is valid */
   double seconds;
   /* For a pass, empty or how its results differ from another device's, where no probe looks. */
   char reason[1024];
   char reports[4096]; /* of TEPUI_CHECK: as many lines as fit */
} run_outcome;

/* A GPU, and the subgroup size that it is made to use. */
typedef struct run_device {
   const char *target;     /* NULL for the system's */
   uint32_t subgroup_size; /* 0 leaves it to the driver */
   char name[32];
} run_device;
