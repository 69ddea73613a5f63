/* The words of reports, each made once for its place; and the rows of a profile. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/check/debugger.h"

typedef struct reported_place {
   struct reported_place *next;
   char key[];
} reported_place;

typedef struct phrase {
   char text[PATH_MAX + 64];
} phrase;

static phrase
file_of(const check_shader *info, uint32_t file, uint32_t line)
{
   phrase name;
   if (line && *info->files[file])
      snprintf(name.text, PATH_MAX, "%s", info->files[file]);
   else
      snprintf(name.text, PATH_MAX, "%s shader %08x", info->stage, info->module_hash);
   return name;
}

static phrase
place_of(const watch *w, uint32_t number)
{
   const check_site *site = &w->shader->info.sites[number];
   phrase place = file_of(&w->shader->info, site->file, site->line);
   size_t length = strlen(place.text);
   snprintf(place.text + length, sizeof(place.text) - length, site->line ? ":%u" : ", word %u",
            site->line ? site->line : site->word);
   return place;
}

/* A second place in a report leaves out what it shares with the first. */
static phrase
place_beside(const watch *w, uint32_t number, uint32_t first)
{
   const check_site *site = &w->shader->info.sites[number], *other = &w->shader->info.sites[first];
   phrase place = place_of(w, number);
   if (!site->line == !other->line && site->file == other->file)
      snprintf(place.text, sizeof(place.text), site->line ? "line %u" : "word %u",
               site->line ? site->line : site->word);
   return place;
}

report_actor
report_own_actor(const watch *w, uint32_t site, unsigned invocation)
{
   return (report_actor){site, invocation,
                         w->shader->invocations ? w->id : w->identities[invocation]};
}

static phrase
name_of(const watch *w, report_actor actor)
{
   const uint32_t *size = w->shader->info.workgroup_size, *id = actor.id;
   phrase name;
   if (w->shader->invocations) {
      snprintf(name.text, sizeof(name.text), "invocation (%u,%u,%u) of workgroup (%u,%u,%u)",
               actor.invocation % size[0], actor.invocation / size[0] % size[1],
               actor.invocation / size[0] / size[1], id[0], id[1], id[2]);
   } else if (!strcmp(w->shader->info.stage, "vertex")) {
      snprintf(name.text, sizeof(name.text), "the invocation for vertex %u of instance %u", id[0],
               id[1]);
   } else {
      snprintf(name.text, sizeof(name.text), "the invocation at pixel (%u,%u)", id[0], id[1]);
   }
   return name;
}

/* A faulty shader repeats its fault in every lane, so this has to be quick. */
static bool
was_just_reported(watch *w, uint32_t site, uint32_t other_site)
{
   if (w->recent_shader != w->shader->number)
      memset(w->recent_reports, 0, sizeof(w->recent_reports));
   w->recent_shader = w->shader->number;

   uint64_t key = (uint64_t)other_site << 32 | site;
   uint64_t *slot = &w->recent_reports[(site + other_site * 13) % RECENT_REPORTS];
   bool found = *slot == key;
   *slot = key;
   return found;
}

static bool
claim(sim_debugger *debugger, const char *key)
{
   for (const reported_place *place = debugger->reported; place; place = place->next) {
      if (!strcmp(place->key, key))
         return false;
   }
   reported_place *place = malloc(sizeof(*place) + strlen(key) + 1);
   if (place) {
      memcpy(place->key, key, strlen(key) + 1);
      place->next = debugger->reported;
      debugger->reported = place;
   }
   return true;
}

static FILE *
open_output(const char *path)
{
   FILE *file = fopen(path, "ae");
   if (!file)
      sim_report("%s: cannot write: %s", path, strerror(errno));
   return file;
}

static void
close_output(FILE *file, const char *path)
{
   if (fclose(file))
      sim_report("%s: cannot write: %s", path, strerror(errno));
}

/* A place is a kind and a line; for a race, two lines. Inlining and pipelines repeat lines. */
PRINTFLIKE(5, 6)
static void
emit(watch *w, const char *kind, uint32_t site, uint32_t other_site, const char *format, ...)
{
   phrase place = place_of(w, site), other = place_of(w, other_site);
   bool in_order = strcmp(place.text, other.text) < 0;
   char key[3 * sizeof(phrase)], message[4 * sizeof(phrase)];
   snprintf(key, sizeof(key), "%s %s %s", kind, in_order ? place.text : other.text,
            in_order ? other.text : place.text);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(message, sizeof(message), format, arguments);
   va_end(arguments);

   sim_debugger *debugger = w->debugger;
   pthread_mutex_lock(&debugger->lock);
   if (claim(debugger, key)) {
      FILE *log = debugger->log_path ? open_output(debugger->log_path) : NULL;
      fprintf(log ? log : stderr, "%s%s: %s: %s\n", log ? "" : "tepui sim: ", place.text, kind,
              message);
      if (log)
         close_output(log, debugger->log_path);
   }
   pthread_mutex_unlock(&debugger->lock);
}

static const char *
access_name(const check_site *site)
{
   if (site->flags & CHECK_ATOMIC)
      return site->flags & CHECK_WRITES ? "an atomic write" : "an atomic read";
   return site->flags & CHECK_WRITES ? "a write" : "a read";
}

static const char *
variable_name(const check_site *site)
{
   if (site->name)
      return site->name;
   if (site->event == CHECK_EVENT_SHARED_ACCESS)
      return "workgroup memory";
   return site->event == CHECK_EVENT_DEVICE_ACCESS ? "a buffer" : "a variable";
}

/* Whichever came first here, the report leads with the write, or else with the earlier line. */
void
report_race(watch *w, report_actor earlier, report_actor later, const char *why)
{
   if (was_just_reported(w, later.site, earlier.site))
      return;
   const check_site *sites = w->shader->info.sites;
   unsigned earlier_writes = sites[earlier.site].flags & CHECK_WRITES;
   unsigned later_writes = sites[later.site].flags & CHECK_WRITES;
   bool swaps = earlier_writes == later_writes ? later.site < earlier.site : later_writes;
   report_actor a = swaps ? later : earlier, b = swaps ? earlier : later;
   emit(w, "race", a.site, b.site, "%s of %s by %s meets %s at %s by %s, and %s",
        access_name(&sites[a.site]), variable_name(&sites[a.site]), name_of(w, a).text,
        access_name(&sites[b.site]), place_beside(w, b.site, a.site).text, name_of(w, b).text, why);
}

static void
report_uninitialized(watch *w, report_actor actor, uint32_t shadow, const char *use,
                     const char *link)
{
   const check_shader *info = &w->shader->info;
   const char *target = info->sites[actor.site].name;
   phrase arrival;
   snprintf(arrival.text, sizeof(arrival.text), "%s%s%s", use, target ? link : "",
            target ? target : "");

   uint32_t origin = shadow & (uint32_t)util_mask(CHECK_ORIGIN_BITS);
   if (origin <= CHECK_NO_ORIGIN || origin >= info->num_sites) {
      emit(w, "uninitialised", actor.site, 0, "an undefined value reaches %s, in %s", arrival.text,
           name_of(w, actor).text);
   } else {
      emit(w, "uninitialised", actor.site, 0,
           "%s is read at %s before it is written, and reaches %s, in %s",
           variable_name(&info->sites[origin]), place_beside(w, origin, actor.site).text,
           arrival.text, name_of(w, actor).text);
   }
}

void
report_fault(watch *w, report_actor actor, uint32_t first, uint32_t second)
{
   const check_shader *info = &w->shader->info;
   check_event event = info->sites[actor.site].event;
   uint32_t output = event == CHECK_EVENT_BAD_OUTPUT ? second >> CHECK_ORIGIN_BITS : 0;
   if (output && output < info->num_sites)
      actor.site = output;
   if (was_just_reported(w, actor.site, 0))
      return;

   const check_site *site = &info->sites[actor.site];
   switch (event) {
   case CHECK_EVENT_BAD_INDEX:
      emit(w, "out of bounds", actor.site, 0, "index %d into %s, whose length is %u, in %s",
           (int32_t)first, site->name ? site->name : "an array", second, name_of(w, actor).text);
      break;
   case CHECK_EVENT_BAD_RANGE:
      emit(w, "out of bounds", actor.site, 0, "%s of %s at byte %u, where the buffer has %u, in %s",
           access_name(site), variable_name(site), first, second, name_of(w, actor).text);
      break;
   case CHECK_EVENT_BAD_TEXEL:
      emit(w, "out of bounds", actor.site, 0, "%c is %d in a read of %s, whose size is %u, in %s",
           "xyzw"[site->components % 4], (int32_t)first, site -> name ? site -> name : "an image",
           second, name_of(w, actor).text);
      break;
   case CHECK_EVENT_BAD_BRANCH: report_uninitialized(w, actor, second, "a branch", ""); break;
   case CHECK_EVENT_BAD_ADDRESS:
      report_uninitialized(w, actor, second, "an index", " into ");
      break;
   case CHECK_EVENT_BAD_STORE: report_uninitialized(w, actor, second, "a store", " to "); break;
   case CHECK_EVENT_BAD_OUTPUT:
      if (site->event == CHECK_EVENT_NONE && !(site->flags & CHECK_WRITES)) {
         emit(w, "uninitialised", actor.site, 0, "the output %s is written here, but not by %s",
              variable_name(site), name_of(w, actor).text);
      } else {
         report_uninitialized(w, actor, second, "an output", ", ");
      }
      break;
   default: break;
   }
}

void
report_barrier(watch *w, report_actor absent, unsigned arrived)
{
   if (!was_just_reported(w, absent.site, 0)) {
      emit(w, "divergent barrier", absent.site, 0, "%u of %u invocations reach it, but not %s",
           arrived, w->shader->invocations, name_of(w, absent).text);
   }
}

void
report_finish(sim_debugger *debugger)
{
   for (reported_place *place; (place = debugger->reported);) {
      debugger->reported = place->next;
      free(place);
   }
}

static sim_tally
sum_tallies(const watched_shader *shader, uint32_t start, uint32_t end)
{
   sim_tally sum = {0};
   for (unsigned worker = 0; worker < SIM_MAX_WORKERS; worker++) {
      const sim_tally *tallies = shader->tallies[worker];
      for (uint32_t at = start; tallies && at < end; at += SIM_CODE_UNIT) {
         sum.instructions += tallies[at / SIM_CODE_UNIT].instructions;
         sum.lanes += tallies[at / SIM_CODE_UNIT].lanes;
      }
   }
   return sum;
}

/* A row for each stretch of code that ran. The reader adds up those of one line. */
void
report_profile(sim_debugger *debugger, const watched_shader *shader)
{
   const check_shader *info = &shader->info;
   FILE *file = open_output(debugger->profile_path);
   if (!file)
      return;

   check_line line = {0};
   for (uint32_t i = 0; i <= info->num_lines; i++) {
      check_line next = i < info->num_lines ? info->lines[i] : (check_line){info->code_size};
      sim_tally sum = sum_tallies(shader, line.offset, MIN2(next.offset, info->code_size));
      if (sum.instructions) {
         fprintf(file, "%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%s\t%s\n", sum.instructions, sum.lanes,
                 info->subgroup_size, line.line, info->stage,
                 line.line ? info->files[line.file] : "");
      }
      line = next;
   }
   close_output(file, debugger->profile_path);
}
