/* Runs llama.cpp's operations on its Vulkan back end and on its CPU back end, and compares them.
 * The arguments select operations whose names contain one of them.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml-vulkan.h>
#include <ggml.h>

#include "util/macros.h"
#include "util/random.h"

/* Limits on squared error over squared reference. The CPU also quantises a product's other side. */
#define EXACT 1e-7
#define ROUNDED 5e-4

typedef struct ggml_tensor tensor;
typedef struct ggml_context context;

typedef struct operation {
   const char *name;
   tensor *(*build)(context *c, enum ggml_type type);
   enum ggml_type type;
   double limit;
} operation;

static tensor *
matrix(context *c, int64_t columns, int64_t rows)
{
   return ggml_new_tensor_2d(c, GGML_TYPE_F32, columns, rows);
}

static tensor *
product(context *c, enum ggml_type type, int64_t rows)
{
   tensor *weights = ggml_new_tensor_2d(c, type, 512, 70);
   return ggml_mul_mat(c, weights, matrix(c, 512, rows));
}

static tensor *
matrix_vector(context *c, enum ggml_type type)
{
   return product(c, type, 1);
}

static tensor *
matrix_matrix(context *c, enum ggml_type type)
{
   return product(c, type, 40);
}

static tensor *
softmax(context *c, enum ggml_type type)
{
   tensor *scores = matrix(c, 700, 9);
   return ggml_soft_max_ext(c, scores, ggml_new_tensor_2d(c, type, 700, 9), 0.5f, 0.0f);
}

static tensor *
norm(context *c, enum ggml_type type)
{
   return ggml_norm(c, ggml_new_tensor_2d(c, type, 1000, 5), 1e-6f);
}

static tensor *
rms_norm(context *c, enum ggml_type type)
{
   return ggml_rms_norm(c, ggml_new_tensor_2d(c, type, 1000, 5), 1e-6f);
}

static tensor *
silu(context *c, enum ggml_type type)
{
   return ggml_silu(c, ggml_new_tensor_2d(c, type, 333, 7));
}

static tensor *
rope(context *c, enum ggml_type type)
{
   tensor *heads = ggml_new_tensor_3d(c, type, 64, 4, 6);
   return ggml_rope(c, heads, ggml_new_tensor_1d(c, GGML_TYPE_I32, 6), 64, GGML_ROPE_TYPE_NEOX);
}

static tensor *
get_rows(context *c, enum ggml_type type)
{
   tensor *table = ggml_new_tensor_2d(c, type, 256, 16);
   return ggml_get_rows(c, table, ggml_new_tensor_1d(c, GGML_TYPE_I32, 5));
}

static tensor *
attention(context *c, enum ggml_type type)
{
   tensor *queries = ggml_new_tensor_3d(c, GGML_TYPE_F32, 64, 5, 2);
   tensor *keys = ggml_new_tensor_3d(c, type, 64, 96, 2);
   tensor *values = ggml_new_tensor_3d(c, type, 64, 96, 2);
   return ggml_flash_attn_ext(c, queries, keys, values, NULL, 0.125f, 0.0f, 0.0f);
}

#define PRODUCTS(type)                                                                             \
   {"matrix_vector", matrix_vector, GGML_TYPE_##type, ROUNDED},                                    \
   {                                                                                               \
      "matrix_matrix", matrix_matrix, GGML_TYPE_##type, ROUNDED                                    \
   }

static const operation operations[] = {
   PRODUCTS(F32),
   PRODUCTS(F16),
   PRODUCTS(Q4_0),
   PRODUCTS(Q5_1),
   PRODUCTS(Q8_0),
   PRODUCTS(Q2_K),
   PRODUCTS(Q3_K),
   PRODUCTS(Q4_K),
   PRODUCTS(Q6_K),
   PRODUCTS(IQ4_NL),
   PRODUCTS(IQ3_S),
   {"softmax", softmax, GGML_TYPE_F32, EXACT},
   {"softmax", softmax, GGML_TYPE_F16, EXACT},
   {"norm", norm, GGML_TYPE_F32, EXACT},
   {"rms_norm", rms_norm, GGML_TYPE_F32, EXACT},
   {"silu", silu, GGML_TYPE_F32, EXACT},
   {"rope", rope, GGML_TYPE_F32, EXACT},
   {"rope", rope, GGML_TYPE_F16, ROUNDED},
   {"get_rows", get_rows, GGML_TYPE_Q4_0, EXACT},
   {"attention", attention, GGML_TYPE_F16, ROUNDED},
   {"attention", attention, GGML_TYPE_Q8_0, ROUNDED},
};

/* Floats from -1 to 1; integers from 0 to 15, which serve as rows and as positions. */
static void
fill(tensor *t, util_random *random)
{
   size_t count = (size_t)ggml_nelements(t);
   float *values = malloc(count * sizeof(float));
   void *bytes = malloc(ggml_nbytes(t));
   if (!values || !bytes)
      exit(EXIT_FAILURE);

   for (size_t i = 0; i < count; i++) {
      values[i] = (float)util_random_below(random, 2001) / 1000 - 1;
      if (t->type == GGML_TYPE_I32)
         ((int32_t *)bytes)[i] = (int32_t)util_random_below(random, 16);
   }
   if (t->type != GGML_TYPE_I32)
      ggml_quantize_chunk(t->type, values, bytes, 0, ggml_nrows(t), t->ne[0], NULL);
   ggml_backend_tensor_set(t, bytes, 0, ggml_nbytes(t));
   free(bytes);
   free(values);
}

static double
element(const tensor *t, size_t index)
{
   ggml_fp16_t half;
   float single;
   if (t->type == GGML_TYPE_F16) {
      ggml_backend_tensor_get(t, &half, index * sizeof(half), sizeof(half));
      return ggml_fp16_to_fp32(half);
   }
   ggml_backend_tensor_get(t, &single, index * sizeof(single), sizeof(single));
   return single;
}

static bool
measure_error(int node, tensor *on_gpu, tensor *on_cpu, void *result)
{
   double error = 0, reference = 0;
   for (size_t i = 0; i < (size_t)ggml_nelements(on_cpu); i++) {
      double wanted = element(on_cpu, i);
      error += pow(element(on_gpu, i) - wanted, 2);
      reference += wanted * wanted;
   }
   *(double *)result = error / reference;
   return true;
}

static bool
check(const operation *op, const char *name, ggml_backend_t gpu, ggml_backend_t cpu)
{
   context *c = ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
   tensor *result = op->build(c, op->type);
   struct ggml_cgraph *graph = ggml_new_graph(c);
   ggml_build_forward_expand(graph, result);
   ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(c, gpu);

   util_random random = {1};
   for (tensor *t = ggml_get_first_tensor(c); t; t = ggml_get_next_tensor(c, t)) {
      if (t->op == GGML_OP_NONE)
         fill(t, &random);
   }

   double error = NAN;
   if (ggml_backend_supports_op(gpu, result))
      ggml_backend_compare_graph_backend(gpu, cpu, graph, measure_error, &error, NULL, 0);
   printf("%s %s: error %.1e\n", error <= op->limit ? "PASS" : "FAIL", name, error);
   fflush(stdout);
   ggml_backend_buffer_free(buffer);
   ggml_free(c);
   return error <= op->limit;
}

int
main(int argc, char **argv)
{
   ggml_backend_t gpu = ggml_backend_vk_init(0), cpu = ggml_backend_cpu_init();
   unsigned passed = 0, failed = 0;
   for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
      char name[64];
      snprintf(name, sizeof(name), "%s.%s", operations[i].name, ggml_type_name(operations[i].type));
      bool selected = argc == 1;
      for (int k = 1; k < argc; k++)
         selected |= strstr(name, argv[k]) != NULL;
      if (selected)
         ++*(check(&operations[i], name, gpu, cpu) ? &passed : &failed);
   }
   ggml_backend_free(cpu);
   ggml_backend_free(gpu);
   printf("%u passed, %u failed\n", passed, failed);
   return failed != 0;
}
