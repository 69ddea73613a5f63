/* Writes and reads the ELF files of all targets. */
#include "util/elf_file.h"

enum {
   SECTION_TEXT = 1,
   SECTION_CONFIG,
   SECTION_SYMBOLS,
   SECTION_STRINGS,
   SECTION_COUNT
};

typedef UTIL_VEC(uint8_t) byte_vec;

/* Returns the offset of what it added. */
static uint32_t
append(util_job *job, byte_vec *bytes, const void *data, size_t size, unsigned alignment)
{
   uint32_t offset = (uint32_t)util_align(bytes->count, alignment);
   util_vec_reserve(&job->arena, bytes, alignment + size);
   memset(bytes->data + bytes->count, 0, offset - bytes->count);
   memcpy(bytes->data + offset, data, size);
   bytes->count = offset + (uint32_t)size;
   return offset;
}

static uint32_t
add_string(util_job *job, byte_vec *strings, const char *string)
{
   return append(job, strings, string, strlen(string) + 1, 1);
}

static Elf64_Shdr
add_section(util_job *job, byte_vec *file, uint32_t name, uint32_t type, const void *data,
            size_t size, unsigned alignment)
{
   return (Elf64_Shdr){.sh_name = name,
                       .sh_type = type,
                       .sh_size = size,
                       .sh_addralign = alignment,
                       .sh_offset = append(job, file, data, size, alignment)};
}

const uint8_t *
util_elf_write(util_job *job, const util_elf_contents *contents, size_t *size)
{
   const char *const section_names[SECTION_COUNT] = {"", ".text", contents->config_name, ".symtab",
                                                     ".strtab"};
   byte_vec strings = {0}, file = {0};
   uint32_t names[SECTION_COUNT];
   for (unsigned i = 0; i < SECTION_COUNT; i++)
      names[i] = add_string(job, &strings, section_names[i]);

   /* The local symbol keeps disassemblers out of the padding and the constant data. */
   uint32_t code_size = contents->code_size;
   Elf64_Sym symbols[3] = {
      {0},
      {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_OBJECT),
       .st_shndx = SECTION_TEXT,
       .st_value = code_size,
       .st_size = contents->image_size - code_size},
      {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
       .st_shndx = SECTION_TEXT,
       .st_size = code_size},
   };
   symbols[1].st_name = add_string(job, &strings, "padding_and_data");
   symbols[2].st_name = add_string(job, &strings, contents->symbol);

   Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = contents->machine,
      .e_version = EV_CURRENT,
      .e_flags = contents->flags,
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = SECTION_COUNT,
      .e_shstrndx = SECTION_STRINGS,
   };
   append(job, &file, &header, sizeof(header), 1);

   Elf64_Shdr sections[SECTION_COUNT] = {{0}};
   sections[SECTION_TEXT] = add_section(job, &file, names[SECTION_TEXT], SHT_PROGBITS,
                                        contents->image, contents->image_size, contents->alignment);
   sections[SECTION_TEXT].sh_flags = SHF_ALLOC | SHF_EXECINSTR;
   sections[SECTION_CONFIG] = add_section(job, &file, names[SECTION_CONFIG], SHT_PROGBITS,
                                          contents->config, contents->config_size, 4);
   sections[SECTION_SYMBOLS] =
      add_section(job, &file, names[SECTION_SYMBOLS], SHT_SYMTAB, symbols, sizeof(symbols), 8);
   sections[SECTION_SYMBOLS].sh_link = SECTION_STRINGS;
   sections[SECTION_SYMBOLS].sh_info = 2; /* the first global symbol */
   sections[SECTION_SYMBOLS].sh_entsize = sizeof(Elf64_Sym);
   sections[SECTION_STRINGS] =
      add_section(job, &file, names[SECTION_STRINGS], SHT_STRTAB, strings.data, strings.count, 1);

   header.e_shoff = append(job, &file, sections, sizeof(sections), 8);
   memcpy(file.data, &header, sizeof(header));
   *size = file.count;
   return file.data;
}

static const uint8_t *
read_range(const util_elf *elf, uint64_t offset, uint64_t size, const char *what)
{
   if (offset > elf->size || size > elf->size - offset)
      util_job_fail(elf->job, UTIL_ERROR_INVALID, "the ELF file's %s is beyond its end", what);
   return elf->file + offset;
}

static Elf64_Shdr
read_section(const util_elf *elf, unsigned index)
{
   Elf64_Shdr section;
   const uint8_t *table =
      read_range(elf, elf->header.e_shoff, (index + 1) * sizeof(section), "section table");
   memcpy(&section, table + index * sizeof(section), sizeof(section));
   return section;
}

unsigned
util_elf_find_section(const util_elf *elf, const char *name, Elf64_Shdr *section)
{
   Elf64_Shdr strings = read_section(elf, elf->header.e_shstrndx);
   const uint8_t *names = read_range(elf, strings.sh_offset, strings.sh_size, "table of names");
   size_t length = strlen(name) + 1;

   for (unsigned i = 1; i < elf->header.e_shnum; i++) {
      *section = read_section(elf, i);
      if (section->sh_name + length <= strings.sh_size &&
          !memcmp(names + section->sh_name, name, length)) {
         read_range(elf, section->sh_offset, section->sh_size, name);
         return i;
      }
   }
   return 0;
}

static size_t
find_code_size(const util_elf *elf, const Elf64_Shdr *text, unsigned text_index)
{
   Elf64_Shdr symbols;
   uint64_t end = 0;
   size_t count =
      util_elf_find_section(elf, ".symtab", &symbols) ? symbols.sh_size / sizeof(Elf64_Sym) : 0;
   for (size_t i = 0; i < count; i++) {
      Elf64_Sym symbol;
      memcpy(&symbol, elf->file + symbols.sh_offset + i * sizeof(symbol), sizeof(symbol));
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx == text_index &&
          symbol.st_size)
         end = MAX2(end, symbol.st_value - text->sh_addr + symbol.st_size);
   }
   return end && end <= text->sh_size ? end : text->sh_size;
}

util_elf
util_elf_open(util_job *job, const uint8_t *file, size_t size, uint16_t machine, const char *owner)
{
   util_elf elf = {.job = job, .file = file, .size = size};
   memcpy(&elf.header, read_range(&elf, 0, sizeof(elf.header), "header"), sizeof(elf.header));
   const unsigned char *ident = elf.header.e_ident;
   if (memcmp(ident, ELFMAG, SELFMAG) != 0 || ident[EI_CLASS] != ELFCLASS64 ||
       ident[EI_DATA] != ELFDATA2LSB || elf.header.e_machine != machine)
      util_job_fail(job, UTIL_ERROR_INVALID, "not an ELF file for %s", owner);
   return elf;
}

const uint8_t *
util_elf_find_code(const util_elf *elf, size_t *code_size)
{
   Elf64_Shdr text;
   unsigned text_index = util_elf_find_section(elf, ".text", &text);
   if (!text_index)
      util_job_fail(elf->job, UTIL_ERROR_INVALID, "the ELF file has no .text section");
   *code_size = find_code_size(elf, &text, text_index);
   return elf->file + text.sh_offset;
}
