/* The typed values of a script: their GLSL types, their spelling, and their places in a buffer. */
#pragma once

#include "util/macros.h"

typedef enum value_base {
   VALUE_INT,
   VALUE_UINT,
   VALUE_FLOAT,
} value_base;

typedef struct value_type {
   value_base base;
   uint8_t bytes; /* of one component */
   uint8_t rows, columns;
} value_type;

typedef struct value_layout {
   bool std140;
   bool row_major;
} value_layout;

typedef enum value_comparison {
   VALUE_EQUAL,
   VALUE_NEAR,
   VALUE_NOT_EQUAL,
   VALUE_LESS,
   VALUE_LESS_EQUAL,
   VALUE_GREATER,
   VALUE_GREATER_EQUAL,
   VALUE_COMPARISON_COUNT,
} value_comparison;

extern const char *const value_comparison_names[VALUE_COMPARISON_COUNT];

typedef struct value_tolerance {
   double limits[4]; /* for each row */
   bool percent;     /* of the expected value */
} value_tolerance;

bool value_parse_type(const char *name, value_type *type);

/* Reads one component. A float written as 0x and digits alone is its bit pattern. */
bool value_parse(value_type type, const char *word, uint64_t *bits);

/* A float of 2, 4 or 8 bytes. */
double value_as_double(unsigned bytes, uint64_t bits);

#define VALUE_TEXT_SIZE 64
void value_print(value_type type, uint64_t bits, char text[VALUE_TEXT_SIZE]);

/* The byte offset of a component in an array of `type`. Components count down each column. */
uint64_t value_offset(value_type type, value_layout layout, uint32_t component);

bool value_is_near(const value_tolerance *tolerance, unsigned row, double observed,
                   double expected);
bool value_compare(value_type type, value_comparison comparison, const value_tolerance *tolerance,
                   uint32_t component, uint64_t observed, uint64_t expected);
