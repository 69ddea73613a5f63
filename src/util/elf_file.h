/* Relocatable 64-bit ELF files that hold GPU code. */
#pragma once

#include <elf.h>

#include "util/job.h"

/* A file with the image in .text, a function symbol over its instructions, and one more section
 * that says how to run them.
 */
typedef struct util_elf_contents {
   uint16_t machine;
   uint32_t flags;
   const char *symbol;
   const uint8_t *image;
   uint32_t image_size, code_size, alignment;
   const char *config_name;
   const void *config;
   size_t config_size;
} util_elf_contents;

/* Returns the file, in the job's arena. */
const uint8_t *util_elf_write(util_job *job, const util_elf_contents *contents, size_t *size);

/* The functions that read fail through the job on a file that is cut short or inconsistent. */
typedef struct util_elf {
   util_job *job;
   const uint8_t *file;
   size_t size;
   Elf64_Ehdr header;
} util_elf;

/* `owner` completes the message "not an ELF file for ...". */
util_elf util_elf_open(util_job *job, const uint8_t *file, size_t size, uint16_t machine,
                       const char *owner);

/* Returns the section's index, or 0. Its bytes are within the file. */
unsigned util_elf_find_section(const util_elf *elf, const char *name, Elf64_Shdr *section);

/* .text up to the end of its last function; all of it if none gives its size. */
const uint8_t *util_elf_find_code(const util_elf *elf, size_t *code_size);
