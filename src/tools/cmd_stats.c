/* `tepui stats`: a CSV row for every entry point of many files.
 *
 * Threads take files in turn and keep each file's rows apart, so the output is in the order of the
 * sorted paths whatever the number of threads. They run in a child process, so that a crash costs
 * one file: the state of the run is shared memory, and the rows go to a file in memory.
 */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "tools/csv.h"
#include "tools/frontend.h"
#include "tools/isolate.h"
#include "tools/progress.h"
#include "tools/shader_files.h"
#include "util/text.h"

#define MAX_THREADS 256

enum {
   OPTION_SHARD = FRONTEND_FIRST_FREE_OPTION
};

typedef struct stats_file {
   const char *path;
   size_t rows_offset, rows_size; /* in the run's file; no size if memory ran out */
   bool is_done;
} stats_file;

typedef struct stats_run {
   frontend_options frontend;
   const char *output;
   uint32_t num_threads;
   uint32_t shard, num_shards; /* the shard counts from 1 */
   stats_file *files;
   uint32_t num_files;
   int rows_file;
   bool child_failed;

   pthread_mutex_t lock; /* over what follows, and stderr */
   uint32_t next_file, end_file;
   size_t rows_end;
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
measure_file(stats_run *run, tepui_context *context, FILE *out, const char *path)
{
   util_error error;
   tepui_module *module = frontend_load(context, &run->frontend, path, &error);
   if (module) {
      for (uint32_t i = 0; i < tepui_module_entry_point_count(module); i++)
         measure_entry_point(run, context, out, path, module, i);
      tepui_module_destroy(module);
   } else {
      char buffer[sizeof(util_error)];
      const char *cause = without_path(error.message, path, &buffer);
      write_row(run, out, &(stats_row){path, "", .error = cause});
   }
}

/* Measures the file and keeps its rows; or, given the error that this ended in, a row with that. */
static void
finish_file(stats_run *run, tepui_context *context, stats_file *file, const char *error)
{
   char *rows = NULL;
   size_t size = 0;
   FILE *out = open_memstream(&rows, &size);
   if (out && error)
      write_row(run, out, &(stats_row){file->path, "", .error = error});
   else if (out)
      measure_file(run, context, out, file->path);
   bool lost = !out || ferror(out);
   lost |= out && fclose(out) != 0;

   pthread_mutex_lock(&run->lock);
   if (!lost && pwrite(run->rows_file, rows, size, (off_t)run->rows_end) == (ssize_t)size) {
      file->rows_offset = run->rows_end;
      file->rows_size = size;
      run->rows_end += size;
   }
   file->is_done = true;
   progress_step(&run->progress);
   pthread_mutex_unlock(&run->lock);
   free(rows);
}

static void *
work(void *data)
{
   stats_run *run = data;
   tepui_context *context = tepui_context_create();

   pthread_mutex_lock(&run->lock);
   while (context && run->next_file < run->end_file) {
      stats_file *file = &run->files[run->next_file++];
      pthread_mutex_unlock(&run->lock);
      finish_file(run, context, file, NULL);
      pthread_mutex_lock(&run->lock);
   }
   pthread_mutex_unlock(&run->lock);

   tepui_context_destroy(context);
   return NULL;
}

/* If a thread cannot be made, the others do its share. */
static cli_status
run_threads(void *data)
{
   stats_run *run = data;
   pthread_t threads[MAX_THREADS];
   uint32_t wanted = MIN2(MIN2(run->num_threads, run->end_file - run->next_file), MAX_THREADS);
   uint32_t started = 0;
   while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, run) == 0)
      started++;
   work(run);
   for (uint32_t i = 0; i < started; i++)
      pthread_join(threads[i], NULL);
   return CLI_SUCCESS;
}

/* Returns the name of the signal if the child crashed. */
static const char *
measure_range(stats_run *run, uint32_t first, uint32_t end)
{
   run->next_file = first;
   run->end_file = end;
   const char *death;
   run->child_failed |= isolate_run(run_threads, run, &death) != CLI_SUCCESS && !death;
   pthread_mutex_init(&run->lock, NULL); /* the child may have died holding it */
   return death;
}

static void
measure_all(stats_run *run)
{
   run->progress = progress_start("files", run->num_files);
   for (uint32_t next = 0; next < run->num_files;) {
      measure_range(run, next, run->num_files);

      /* Any file that was under way may have caused a crash, so each is tried alone. */
      for (uint32_t end = MAX2(run->next_file, next + 1); next < end; next++) {
         const char *death = run->files[next].is_done ? NULL : measure_range(run, next, next + 1);
         if (!run->files[next].is_done) {
            util_error error;
            util_error_set(&error, UTIL_ERROR_INTERNAL, FRONTEND_CRASHED, death ? death : "exit");
            finish_file(run, NULL, &run->files[next], error.message);
         }
      }
   }
   progress_clear(&run->progress);
}

static cli_status
write_table(const stats_run *run)
{
   util_text csv = util_text_create(cli_arena());
   write_header(&csv);

   for (uint32_t i = 0; i < run->num_files; i++) {
      const stats_file *file = &run->files[i];
      char *rows = util_zalloc(cli_arena(), file->rows_size + 1);
      if (pread(run->rows_file, rows, file->rows_size, (off_t)file->rows_offset) <= 0)
         return cli_fail("out of memory");
      util_text_append(&csv, rows);
   }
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
   stats_run *run = isolate_share(sizeof(*run));
   *run = (stats_run){
      .num_threads = count_processors(),
      .shard = 1,
      .num_shards = 1,
      .lock = PTHREAD_MUTEX_INITIALIZER,
   };
   parse_arguments(run, argc, argv);
   if (check_output_folder(run->output) != CLI_SUCCESS)
      return CLI_FAILURE;

   shader_files found = shader_files_find(cli_arena(), argv + optind);
   if (!found.count)
      return cli_fail("found no file named *.spv, *.vert, *.frag or *.comp");
   run->files = isolate_share(found.count * sizeof(stats_file));
   for (uint32_t i = 0; i < found.count; i++) {
      if (cli_check_distinct(found.data[i], run->output) != CLI_SUCCESS)
         return CLI_FAILURE;
      if (i % run->num_shards == run->shard - 1)
         run->files[run->num_files++].path = found.data[i];
   }
   run->rows_file = memfd_create("rows", MFD_CLOEXEC);
   if (run->rows_file < 0)
      return cli_fail("cannot make a file in memory: %s", strerror(errno));

   measure_all(run);
   cli_status status = write_table(run);
   close(run->rows_file);
   if (run->num_failed)
      return cli_fail("%u compiled, %u failed", run->num_compiled, run->num_failed);
   return run->child_failed ? CLI_FAILURE : status;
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
