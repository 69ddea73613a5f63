/* `tepui analyze`: what one entry point costs on each target, and where. */
#include "tools/analyze/findings.h"
#include "tools/frontend.h"
#include "tools/isolate.h"
#include "tools/spec_values.h"

enum {
   OPTION_HTML = FRONTEND_FIRST_FREE_OPTION,
   OPTION_JSON,
   OPTION_ENTRY,
   OPTION_STAGE,
   OPTION_SPEC,
};

typedef struct analyze_run {
   frontend_options frontend;
   spec_values spec;
   const char *html;
   bool wants_json;
   findings findings;
} analyze_run;

static const cli_command *const command = &cli_analyze_command;

static void
add_target(findings *f, const tepui_target *target)
{
   for (uint32_t i = 0; i < f->num_targets; i++) {
      if (f->targets[i].target == target)
         return;
   }
   assert(f->num_targets < FINDINGS_MAX_TARGETS);
   f->targets[f->num_targets++].target = target;
}

/* Unless targets are named, all that have the subgroup size are taken. */
static void
settle_targets(analyze_run *run)
{
   findings *f = &run->findings;
   size_t size = run->frontend.compile.subgroup_size;
   bool are_named = f->num_targets;
   for (uint32_t i = 0; !are_named && tepui_target_at(i); i++) {
      const tepui_target *target = tepui_target_at(i);
      if (!size || (size >= tepui_target_min_subgroup_size(target) &&
                    size <= tepui_target_max_subgroup_size(target)))
         add_target(f, target);
   }
   if (!f->num_targets)
      cli_usage_error(command, "no target has subgroups of %zu lanes", size);

   for (uint32_t i = 0; i < f->num_targets; i++) {
      run->frontend.target_name = tepui_target_name(f->targets[i].target);
      frontend_finish_options(command, &run->frontend);
   }
}

static void
parse_arguments(analyze_run *run, int argc, char **argv)
{
   static const struct option options[] = {
      FRONTEND_LONG_OPTIONS,
      {"html", required_argument, NULL, OPTION_HTML},
      {"json", no_argument, NULL, OPTION_JSON},
      {"entry", required_argument, NULL, OPTION_ENTRY},
      {"stage", required_argument, NULL, OPTION_STAGE},
      {"spec", required_argument, NULL, OPTION_SPEC},
      {0},
   };
   const char *letters = ":h" FRONTEND_LETTERS;
   tepui_compile_options *compile = &run->frontend.compile;
   compile->entry_point = "main";

   for (int option; (option = cli_next_option(command, argc, argv, letters, options)) != -1;) {
      switch (option) {
      case 't': add_target(&run->findings, cli_find_target(command, optarg)); break;
      case OPTION_HTML: run->html = optarg; break;
      case OPTION_JSON: run->wants_json = true; break;
      case OPTION_ENTRY: compile->entry_point = optarg; break;
      case OPTION_STAGE: compile->stage = frontend_stage_option(command, optarg); break;
      case OPTION_SPEC: spec_values_add(command, &run->spec, optarg); break;
      default: frontend_take_option(command, &run->frontend, option);
      }
   }
   settle_targets(run);
   run->findings.path = cli_only_operand(command, argc, argv);
   run->findings.entry_point = compile->entry_point;
   if (run->wants_json && run->html && cli_is_stdout(run->html))
      cli_usage_error(command, "--json and --html cannot both go to standard output");
}

/* Returns how many compiled. */
static uint32_t
analyze_targets(analyze_run *run, const tepui_module *module)
{
   findings *f = &run->findings;
   uint32_t compiled = 0;
   for (target_findings *t = f->targets; t < f->targets + f->num_targets; t++) {
      if (tepui_analyze(cli_context(), t->target, module, &run->frontend.compile, &t->analysis) ==
          TEPUI_OK) {
         compiled++;
      } else {
         const char *error = tepui_context_error(cli_context());
         t->error = util_memdup(cli_arena(), error, strlen(error) + 1);
      }
   }
   return compiled;
}

/* A fault in the module is the same on every target, and is told once. */
static void
print_errors(const findings *f)
{
   bool all_agree = true;
   for (uint32_t i = 0; all_agree && i < f->num_targets; i++)
      all_agree = f->targets[i].error && !strcmp(f->targets[i].error, f->targets[0].error);
   if (all_agree)
      cli_fail("%s: %s", f->path, f->targets[0].error);
   for (uint32_t i = 0; !all_agree && i < f->num_targets; i++) {
      const target_findings *t = &f->targets[i];
      if (t->error)
         cli_fail("%s: %s: %s", f->path, tepui_target_name(t->target), t->error);
   }
}

static cli_status
write_form(const findings *f, void (*write)(const findings *, util_text *), const char *path)
{
   util_text text = util_text_create(cli_arena());
   write(f, &text);
   return cli_write_output(path, util_text_string(&text), text.chars.count);
}

static cli_status
write_forms(analyze_run *run)
{
   findings *f = &run->findings;
   findings_gather(f);
   if (run->html && write_form(f, findings_write_html, run->html) != CLI_SUCCESS)
      return CLI_FAILURE;
   if (run->html && cli_is_stdout(run->html))
      return CLI_SUCCESS;
   return write_form(f, run->wants_json ? findings_write_json : findings_write_terminal, NULL);
}

static cli_status
analyze_module(analyze_run *run, const tepui_module *module)
{
   findings *f = &run->findings;
   util_error error;
   if (!spec_values_apply(&run->spec, module, &run->frontend.compile, &error))
      return cli_fail("%s: %s", f->path, error.message);

   uint32_t compiled = analyze_targets(run, module);
   cli_status status = compiled ? write_forms(run) : CLI_FAILURE;
   print_errors(f);
   for (uint32_t i = 0; i < f->num_targets; i++)
      tepui_analysis_destroy(f->targets[i].analysis);
   return compiled == f->num_targets ? status : CLI_FAILURE;
}

static cli_status
analyze_file(void *data)
{
   analyze_run *run = data;
   util_error error;
   tepui_module *module = frontend_load(cli_context(), &run->frontend, run->findings.path, &error);
   if (!module)
      return cli_fail("%s", error.message);

   cli_status status = analyze_module(run, module);
   tepui_module_destroy(module);
   return status;
}

static cli_status
analyze(int argc, char **argv)
{
   analyze_run run = {.frontend.glsl_flags = TEPUI_GLSL_POSITIONS};
   parse_arguments(&run, argc, argv);
   const char *path = run.findings.path, *death;
   if (cli_check_distinct(path, run.html) != CLI_SUCCESS)
      return CLI_FAILURE;
   if (!frontend_is_glsl_name(path))
      return analyze_file(&run);

   cli_status status = isolate_run(analyze_file, &run, &death);
   return death ? cli_fail("%s: " FRONTEND_CRASHED, path, death) : status;
}

const cli_command cli_analyze_command = {
   .name = "analyze",
   .summary = "show what a shader costs on each GPU, line by line",
   .usage = "[-t TARGET]... FILE [--html OUT.html] [--json] [--entry NAME]\n"
            "                     [--spec ID=VALUE]...",
   .help =
      "Shows registers, occupancy, estimated cycles and the costliest lines, on every target\n"
      "unless some are named. FILE is GLSL (.vert, .frag, .comp), or SPIR-V, which needs debug\n"
      "information to show lines.\n\n" FRONTEND_HELP
      "      --html OUT.html     also write one page with source, assembly and plots\n"
      "      --json              print everything as JSON, in place of the summary\n"
      "      --entry NAME        the entry point; the default is main\n"
      "      --stage STAGE       vert, frag or comp, if several entry points share the name\n"
      "      --spec ID=VALUE     set a specialisation constant\n",
   .run = analyze,
};
