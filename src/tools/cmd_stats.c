/* `tepui stats`: a CSV row for every entry point of many files.
 *
 * Threads take files in turn and keep each file's rows apart, so the output is in the order of the
 * sorted paths whatever the number of threads.
 */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tools/csv.h"
#include "tools/frontend.h"
#include "tools/progress.h"
#include "tools/shader_files.h"
#include "util/text.h"

#define MAX_THREADS 256

enum {
   OPTION_SHARD = FRONTEND_FIRST_FREE_OPTION
};

typedef struct stats_file {
   const char *path;
   char *rows; /* from malloc; NULL if memory ran out */
   size_t rows_size;
} stats_file;

typedef struct stats_run {
   frontend_options frontend;
   const char *output;
   uint32_t num_threads;
   uint32_t shard, num_shards; /* the shard counts from 1 */
   UTIL_VEC(stats_file) files;

   pthread_mutex_t lock; /* over what follows, and stderr */
   uint32_t next_file;
   uint32_t num_compiled, num_failed;
   progress progress;
} stats_run;

typedef struct stats_row {
   const char *path, *entry_point;
   tepui_stage stage;
   const char *error; /* NULL if there is a shader */
   const tepui_shader *shader;
   double microseconds;
} stats_row;

static const cli_command *const command = &cli_stats_command;

static void
write_header(util_text *csv)
{
   util_text_append(csv, "shader,stage,target,status,compile_us");
   for (tepui_stat stat = 0; tepui_stat_name(stat); stat++)
      util_text_printf(csv, ",%s", tepui_stat_name(stat));
   util_text_append(csv, ",entry\n");
}

static void
write_row(stats_run *run, FILE *out, const stats_row *row)
{
   csv_write_text(out, row->path);
   fprintf(out, ",%s,%s,", row->stage ? tepui_stage_name(row->stage) : "",
           tepui_target_name(run->frontend.target));
   csv_write_text(out, row->error ? row->error : "ok");
   fputc(',', out);
   if (!row->error)
      fprintf(out, "%.1f", row->microseconds);
   for (tepui_stat stat = 0; tepui_stat_name(stat); stat++) {
      fputc(',', out);
      if (!row->error)
         fprintf(out, "%" PRIu64, tepui_shader_stat(row->shader, stat));
   }
   fputc(',', out);
   csv_write_text(out, row->entry_point);
   fputc('\n', out);

   pthread_mutex_lock(&run->lock);
   if (row->error) {
      progress_clear(&run->progress);
      cli_fail("%s: %s", row->path, row->error);
   }
   ++*(row->error ? &run->num_failed : &run->num_compiled);
   pthread_mutex_unlock(&run->lock);
}

static double
thread_microseconds(void)
{
   struct timespec time;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
   return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static void
measure_entry_point(stats_run *run, tepui_context *context, FILE *out, const char *path,
                    const tepui_module *module, uint32_t index)
{
   tepui_compile_options options = run->frontend.compile;
   options.entry_point = tepui_module_entry_point_name(module, index);
   options.stage = tepui_module_entry_point_stage(module, index);
   stats_row row = {path, options.entry_point, options.stage};

   tepui_shader *shader;
   double start = thread_microseconds();
   if (tepui_compile(context, run->frontend.target, module, &options, &shader) != TEPUI_OK)
      row.error = tepui_context_error(context);
   row.microseconds = thread_microseconds() - start;
   row.shader = shader;

   write_row(run, out, &row);
   tepui_shader_destroy(shader);
}

/* The row has a column for the path. */
static const char *
without_path(const char *message, const char *path, char (*buffer)[sizeof(util_error)])
{
   size_t length = strlen(path);
   if (strncmp(message, path, length) != 0 || message[length] != ':')
      return message;
   if (message[length + 1] == ' ')
      return message + length + 2;
   snprintf(*buffer, sizeof(*buffer), "line %s", message + length + 1);
   return *buffer;
}

static void
measure_file(stats_run *run, tepui_context *context, stats_file *file)
{
   FILE *out = open_memstream(&file->rows, &file->rows_size);
   if (!out)
      return;

   util_error error;
   tepui_module *module = frontend_load(context, &run->frontend, file->path, &error);
   if (module) {
      for (uint32_t i = 0; i < tepui_module_entry_point_count(module); i++)
         measure_entry_point(run, context, out, file->path, module, i);
      tepui_module_destroy(module);
   } else {
      char buffer[sizeof(util_error)];
      const char *cause = without_path(error.message, file->path, &buffer);
      write_row(run, out, &(stats_row){file->path, "", .error = cause});
   }

   bool lost = ferror(out);
   if (fclose(out) != 0 || lost) {
      free(file->rows);
      file->rows = NULL;
   }
}

static void *
work(void *data)
{
   stats_run *run = data;
   tepui_context *context = tepui_context_create();

   pthread_mutex_lock(&run->lock);
   while (context && run->next_file < run->files.count) {
      stats_file *file = &run->files.data[run->next_file++];
      pthread_mutex_unlock(&run->lock);
      measure_file(run, context, file);
      pthread_mutex_lock(&run->lock);
      progress_step(&run->progress);
   }
   pthread_mutex_unlock(&run->lock);

   tepui_context_destroy(context);
   return NULL;
}

/* If a thread cannot be made, the others do its share. */
static void
measure_all(stats_run *run)
{
   pthread_t threads[MAX_THREADS];
   uint32_t wanted = MIN2(MIN2(run->num_threads, run->files.count), MAX_THREADS), started = 0;

   run->progress = progress_start("files", run->files.count);
   while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, run) == 0)
      started++;
   work(run);
   for (uint32_t i = 0; i < started; i++)
      pthread_join(threads[i], NULL);
   progress_clear(&run->progress);
}

static cli_status
write_table(const stats_run *run)
{
   util_text csv = util_text_create(cli_arena());
   write_header(&csv);

   bool complete = true;
   for (uint32_t i = 0; i < run->files.count; i++) {
      char *rows = run->files.data[i].rows;
      if (rows)
         util_text_append(&csv, rows);
      else
         complete = false;
      free(rows);
   }
   if (!complete)
      return cli_fail("out of memory");
   return cli_write_output(run->output, util_text_string(&csv), csv.chars.count);
}

static void
parse_shard(stats_run *run, char *text)
{
   char *slash = strchr(text, '/');
   if (!slash)
      cli_usage_error(command, "--shard takes K/N, such as 1/4, not '%s'", text);
   *slash = '\0';
   run->shard = cli_parse_count(command, "--shard", text);
   run->num_shards = cli_parse_count(command, "--shard", slash + 1);
   if (run->shard > run->num_shards)
      cli_usage_error(command, "there is no shard %u of %u", run->shard, run->num_shards);
}

static void
parse_arguments(stats_run *run, int argc, char **argv)
{
   static const struct option options[] = {
      FRONTEND_LONG_OPTIONS,
      {"output", required_argument, NULL, 'o'},
      {"jobs", required_argument, NULL, 'j'},
      {"shard", required_argument, NULL, OPTION_SHARD},
      {0},
   };
   const char *letters = ":ho:j:" FRONTEND_LETTERS;

   for (int option; (option = cli_next_option(command, argc, argv, letters, options)) != -1;) {
      switch (option) {
      case 'o': run->output = optarg; break;
      case 'j': run->num_threads = cli_parse_count(command, "-j", optarg); break;
      case OPTION_SHARD: parse_shard(run, optarg); break;
      default: frontend_take_option(command, &run->frontend, option);
      }
   }
   frontend_finish_options(command, &run->frontend);
   if (optind == argc)
      cli_usage_error(command, "name a file or a folder");
}

static uint32_t
count_processors(void)
{
   cpu_set_t allowed;
   return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

/* Better to learn of a mistyped folder before a long run than after it. */
static cli_status
check_output_folder(const char *output)
{
   if (cli_is_stdout(output) || access(output, F_OK) == 0)
      return CLI_SUCCESS;
   if (access(dirname(util_memdup(cli_arena(), output, strlen(output) + 1)), W_OK) != 0)
      return cli_fail("%s: cannot write: %s", output, strerror(errno));
   return CLI_SUCCESS;
}

static cli_status
stats(int argc, char **argv)
{
   stats_run run = {
      .num_threads = count_processors(),
      .shard = 1,
      .num_shards = 1,
      .lock = PTHREAD_MUTEX_INITIALIZER,
   };
   parse_arguments(&run, argc, argv);
   if (check_output_folder(run.output) != CLI_SUCCESS)
      return CLI_FAILURE;

   shader_files found = shader_files_find(cli_arena(), argv + optind);
   if (!found.count)
      return cli_fail("found no file named *.spv, *.vert, *.frag or *.comp");
   for (uint32_t i = 0; i < found.count; i++) {
      if (cli_check_distinct(found.data[i], run.output) != CLI_SUCCESS)
         return CLI_FAILURE;
      if (i % run.num_shards == run.shard - 1)
         util_vec_push(cli_arena(), &run.files, (stats_file){found.data[i]});
   }

   measure_all(&run);
   cli_status status = write_table(&run);
   if (run.num_failed)
      return cli_fail("%u compiled, %u failed", run.num_compiled, run.num_failed);
   return status;
}

const cli_command cli_stats_command = {
   .name = "stats",
   .summary = "compile folders of shaders and write statistics as CSV",
   .usage = "-t TARGET [-j N] [--shard K/N] [-o OUT.csv] PATH...",
   .help =
      "Compiles every entry point of each file, and of the .spv, .vert, .frag and .comp files\n"
      "under each folder. Rows are sorted by path. A bad file gets its error as its status and\n"
      "does not stop the run; the exit status is then 1.\n\n" FRONTEND_HELP
      "  -o, --output OUT.csv    write there instead of to standard output\n"
      "  -j, --jobs N            use N threads; the default is one for each processor\n"
      "      --shard K/N         take the Kth of N equal shares of the files, counting from 1\n",
   .run = stats,
};
