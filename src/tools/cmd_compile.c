/* `tepui compile`: one entry point of one file. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "tools/frontend.h"
#include "tools/isolate.h"
#include "tools/spec_values.h"

enum {
   OPTION_EMIT = FRONTEND_FIRST_FREE_OPTION,
   OPTION_ENTRY,
   OPTION_STAGE,
   OPTION_SPEC,
   OPTION_STATS,
};

typedef struct compile_arguments {
   frontend_options frontend;
   spec_values spec;
   const char *input, *output;
   tepui_format format;
   bool wants_code, wants_stats;
} compile_arguments;

static const cli_command *const command = &cli_compile_command;

static tepui_format
parse_format(const char *name)
{
   static const char *const names[] = {
      [TEPUI_FORMAT_ELF] = "elf",
      [TEPUI_FORMAT_CODE] = "bin",
      [TEPUI_FORMAT_ASSEMBLY] = "asm",
      [TEPUI_FORMAT_NIR] = "nir",
   };
   for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
      if (!strcmp(name, names[i]))
         return (tepui_format)i;
   }
   cli_usage_error(command, "--emit takes elf, bin, asm or nir, not '%s'", name);
}

static void
choose_output(compile_arguments *args, const char *emit)
{
   args->wants_code = emit || args->output || !args->wants_stats;
   args->format = emit           ? parse_format(emit)
                  : args->output ? TEPUI_FORMAT_ELF
                                 : TEPUI_FORMAT_ASSEMBLY;
   if (args->format == TEPUI_FORMAT_NIR)
      args->frontend.compile.flags |= TEPUI_COMPILE_KEEP_NIR;

   bool binary = args->format == TEPUI_FORMAT_ELF || args->format == TEPUI_FORMAT_CODE;
   if (binary && cli_is_stdout(args->output) && isatty(STDOUT_FILENO))
      cli_usage_error(command, "binary code would garble the terminal; name a file with -o");
}

static void
parse_arguments(compile_arguments *args, int argc, char **argv)
{
   static const struct option options[] = {
      FRONTEND_LONG_OPTIONS,
      {"output", required_argument, NULL, 'o'},
      {"emit", required_argument, NULL, OPTION_EMIT},
      {"entry", required_argument, NULL, OPTION_ENTRY},
      {"stage", required_argument, NULL, OPTION_STAGE},
      {"spec", required_argument, NULL, OPTION_SPEC},
      {"stats", no_argument, NULL, OPTION_STATS},
      {0},
   };
   const char *letters = ":ho:" FRONTEND_LETTERS, *emit = NULL;

   for (int option; (option = cli_next_option(command, argc, argv, letters, options)) != -1;) {
      switch (option) {
      case 'o': args->output = optarg; break;
      case OPTION_EMIT: emit = optarg; break;
      case OPTION_ENTRY: args->frontend.compile.entry_point = optarg; break;
      case OPTION_SPEC: spec_values_add(command, &args->spec, optarg); break;
      case OPTION_STATS: args->wants_stats = true; break;
      case OPTION_STAGE:
         args->frontend.compile.stage = frontend_stage_option(command, optarg);
         break;
      default: frontend_take_option(command, &args->frontend, option);
      }
   }
   frontend_finish_options(command, &args->frontend);
   args->input = cli_only_operand(command, argc, argv);
   choose_output(args, emit);
}

static cli_status
write_results(const compile_arguments *args, const tepui_shader *shader)
{
   if (args->wants_code) {
      const void *data;
      size_t size;
      if (tepui_shader_emit(cli_context(), shader, args->format, &data, &size) != TEPUI_OK)
         return cli_fail("%s: %s", args->input, tepui_context_error(cli_context()));
      if (cli_write_output(args->output, data, size) != CLI_SUCCESS)
         return CLI_FAILURE;
   }

   /* Code on stdout must stay fit for an assembler. */
   FILE *out = args->wants_code && cli_is_stdout(args->output) ? stderr : stdout;
   fflush(stdout);
   for (tepui_stat stat = 0; args->wants_stats && tepui_stat_name(stat); stat++)
      fprintf(out, "%s: %" PRIu64 "\n", tepui_stat_name(stat), tepui_shader_stat(shader, stat));
   return CLI_SUCCESS;
}

static cli_status
compile_module(compile_arguments *args, const tepui_module *module)
{
   util_error error;
   if (!spec_values_apply(&args->spec, module, &args->frontend.compile, &error))
      return cli_fail("%s: %s", args->input, error.message);

   tepui_shader *shader;
   if (tepui_compile(cli_context(), args->frontend.target, module, &args->frontend.compile,
                     &shader) != TEPUI_OK)
      return cli_fail("%s: %s", args->input, tepui_context_error(cli_context()));

   cli_status status = write_results(args, shader);
   tepui_shader_destroy(shader);
   return status;
}

static cli_status
compile_file(void *data)
{
   compile_arguments *args = data;
   util_error error;
   tepui_module *module = frontend_load(cli_context(), &args->frontend, args->input, &error);
   if (!module)
      return cli_fail("%s", error.message);

   cli_status status = compile_module(args, module);
   tepui_module_destroy(module);
   return status;
}

static cli_status
compile(int argc, char **argv)
{
   compile_arguments args = {0};
   parse_arguments(&args, argc, argv);
   if (cli_check_distinct(args.input, args.output) != CLI_SUCCESS)
      return CLI_FAILURE;
   /* SPIR-V stays in this process, where a debugger finds it. */
   if (!frontend_is_glsl_name(args.input))
      return compile_file(&args);

   const char *death;
   cli_status status = isolate_run(compile_file, &args, &death);
   return death ? cli_fail("%s: " FRONTEND_CRASHED, args.input, death) : status;
}

const cli_command cli_compile_command = {
   .name = "compile",
   .summary = "compile one shader to machine code",
   .usage = "-t TARGET FILE [-o OUT] [--emit=elf|bin|asm|nir] [--entry NAME]\n"
            "                     [--spec ID=VALUE]... [--stats]",
   .help =
      "FILE is SPIR-V, or GLSL named by its stage (.vert, .frag, .comp). The default is an ELF\n"
      "file with -o, and assembly on standard output without it.\n\n" FRONTEND_HELP
      "  -o, --output OUT        write there; a failure leaves OUT as it was\n"
      "      --emit=FORMAT       elf, bin (instructions only), asm, or nir (the optimised IR)\n"
      "      --entry NAME        the entry point; the default is main\n"
      "      --stage STAGE       vert, frag or comp, if several entry points share the name\n"
      "      --spec ID=VALUE     set a specialisation constant: 64, -3, 2.5, true, or 0x and bits\n"
      "      --stats             print statistics; without -o or --emit, nothing else\n\n"
      "TEPUI_DEBUG=validate checks each pass, and TEPUI_DEBUG=passes prints NIR after each.\n",
   .run = compile,
};
