/* `tepui disasm`. */
#include "tools/cli.h"
#include "util/file.h"

enum {
   OPTION_SUBGROUP_SIZE = 256
};

static cli_status
disasm(int argc, char **argv)
{
   static const struct option options[] = {
      {"help", no_argument, NULL, 'h'},
      {"target", required_argument, NULL, 't'},
      {"subgroup-size", required_argument, NULL, OPTION_SUBGROUP_SIZE},
      {0},
   };
   const cli_command *command = &cli_disasm_command;
   const char *target_name = NULL;
   uint32_t subgroup_size = 0;
   for (int option; (option = cli_next_option(command, argc, argv, ":ht:", options)) != -1;) {
      if (option == 't')
         target_name = optarg;
      else
         subgroup_size = cli_parse_count(command, "--subgroup-size", optarg);
   }
   const tepui_target *target = cli_find_target(command, target_name);
   cli_check_subgroup_size(command, target, subgroup_size);
   const char *path = cli_only_operand(command, argc, argv);

   util_error error;
   size_t size;
   const char *code = util_file_read(cli_arena(), path, &size, &error);
   if (!code)
      return cli_fail("%s: %s", path, error.message);

   const char *text;
   if (tepui_disassemble(cli_context(), target, code, size, subgroup_size, &text) != TEPUI_OK)
      return cli_fail("%s: %s", path, tepui_context_error(cli_context()));
   return cli_write_output(NULL, text, strlen(text));
}

const cli_command cli_disasm_command = {
   .name = "disasm",
   .summary = "print machine code as assembly",
   .usage = "-t TARGET [--subgroup-size N] FILE",
   .help = "FILE is an ELF file or bare instructions, from 'tepui compile' or another compiler.\n\n"
           "  -t, --target TARGET     the GPU that the code is for; see 'tepui targets'\n"
           "      --subgroup-size N   the code's wave size, which decides how lane masks are\n"
           "                          written; an ELF file records its own\n",
   .run = disasm,
};
