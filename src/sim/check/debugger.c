/* The debug calls: the list of watched shaders, and starting a watch on one. */
#include "sim/check/debugger.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

static char *
copy_setting(const char *name)
{
   const char *value = secure_getenv(name);
   return value && *value ? strdup(value) : NULL;
}

static int
start(sim_device *device, uint32_t *checks)
{
   if (device->debugger || device->submitted)
      return -EBUSY;

   util_error error;
   if (!check_parse_names(getenv("TEPUI_CHECK"), checks, &error))
      sim_report("%s", error.message);
   char *profile_path = copy_setting("TEPUI_PROFILE");
   *checks |= profile_path ? CHECK_PROFILE : 0;
   if (!*checks)
      return 0;

   sim_debugger *debugger = calloc(1, sizeof(*debugger));
   if (!debugger) {
      free(profile_path);
      return -ENOMEM;
   }
   debugger->checks = *checks;
   debugger->pool = device->pool;
   debugger->profile_path = profile_path;
   debugger->log_path = copy_setting("TEPUI_CHECK_LOG");
   pthread_mutex_init(&debugger->lock, NULL);
   pthread_mutex_init(&debugger->memory.lock, NULL);
   device->debugger = debugger;
   return 0;
}

static bool
is_valid(const check_shader *info)
{
   uint64_t rows = (uint64_t)info->workgroup_size[0] * info->workgroup_size[1];
   bool valid = info->cleared_shared_size <= info->shared_size &&
                info->num_sites < 1u << CHECK_SITE_BITS && info->shared_size <= MAX_SHARED_BYTES &&
                MIN2(rows, UINT32_MAX) * info->workgroup_size[2] <= MAX_INVOCATIONS &&
                util_is_power_of_two(info->subgroup_size) && info->subgroup_size <= MAX_LANES &&
                info->subgroup_size >= MAX_INVOCATIONS / MAX_SUBGROUPS;
   for (uint32_t i = 0; i < info->num_sites; i++) {
      const check_site *site = &info->sites[i];
      valid &= (!site->line || site->file < info->num_files) &&
               site->components <= MAX_COMPONENTS && site->component_bytes <= sizeof(uint64_t);
   }
   for (uint32_t i = 0; i < info->num_lines; i++)
      valid &= !info->lines[i].line || info->lines[i].file < info->num_files;
   return valid;
}

static size_t
string_size(const char *string)
{
   return string ? strlen(string) + 1 : 0;
}

static void *
append(char **next, const void *data, size_t size)
{
   void *copy = size ? memcpy(*next, data, size) : NULL;
   *next += size;
   return copy;
}

/* Names come from the user's module, and must not break a report's line or a profile's columns. */
static const char *
append_string(char **next, const char *string)
{
   char *copy = append(next, string, string_size(string));
   for (char *c = copy; c && *c; c++) {
      if ((unsigned char)*c < ' ')
         *c = ' ';
   }
   return copy;
}

/* One allocation holds it all, with the most aligned parts first. */
static watched_shader *
copy_shader(const check_shader *from)
{
   size_t site_bytes = from->num_sites * sizeof(check_site);
   size_t file_bytes = from->num_files * sizeof(char *);
   size_t line_bytes = from->num_lines * sizeof(check_line);
   size_t size = site_bytes + file_bytes + line_bytes + string_size(from->stage);
   for (uint32_t i = 0; i < from->num_sites; i++)
      size += string_size(from->sites[i].name);
   for (uint32_t i = 0; i < from->num_files; i++)
      size += string_size(from->files[i]);
   watched_shader *shader = calloc(1, sizeof(*shader) + size);
   if (!shader)
      return NULL;

   char *next = (char *)(shader + 1);
   check_site *sites = append(&next, from->sites, site_bytes);
   const char **files = (const char **)append(&next, (const void *)from->files, file_bytes);
   shader->info = *from;
   shader->info.sites = sites;
   shader->info.files = files;
   shader->info.lines = append(&next, from->lines, line_bytes);
   shader->info.stage = append_string(&next, from->stage);
   for (uint32_t i = 0; sites && i < from->num_sites; i++)
      sites[i].name = append_string(&next, sites[i].name);
   for (uint32_t i = 0; files && i < from->num_files; i++)
      files[i] = append_string(&next, files[i]);
   return shader;
}

static unsigned
smallest_access(const check_shader *info, check_event event)
{
   unsigned sizes = MAX_COMPONENTS * sizeof(uint32_t);
   for (uint32_t i = 0; i < info->num_sites; i++) {
      const check_site *site = &info->sites[i];
      sizes |= site->event == event ? access_bytes(site) | site->alignment : 0;
   }
   return (unsigned)__builtin_ctz(sizes);
}

static int
add_shader(sim_debugger *debugger, const check_shader *info)
{
   if (!is_valid(info))
      return -EINVAL;
   watched_shader *shader = copy_shader(info);
   if (!shader)
      return -ENOMEM;
   shader->info.address = sim_address(info->address);
   shader->invocations =
      info->workgroup_size[0] * info->workgroup_size[1] * info->workgroup_size[2];
   shader->shared_shift = smallest_access(info, CHECK_EVENT_SHARED_ACCESS);
   shader->device_shift = smallest_access(info, CHECK_EVENT_DEVICE_ACCESS);

   pthread_mutex_lock(&debugger->lock);
   shader->number = ++debugger->shaders_added;
   shader->next = debugger->shaders;
   debugger->shaders = shader;
   pthread_mutex_unlock(&debugger->lock);
   return 0;
}

/* Moves the shader that it finds to the front, since the next search is likely to be for it. */
static watched_shader *
find_shader(sim_debugger *debugger, uint64_t address)
{
   watched_shader **link = &debugger->shaders;
   while (*link && sim_address(address) - (*link)->info.address >= (*link)->info.code_size)
      link = &(*link)->next;
   watched_shader *shader = *link;
   if (shader) {
      *link = shader->next;
      shader->next = debugger->shaders;
      debugger->shaders = shader;
   }
   return shader;
}

static void
remove_first_shader(sim_debugger *debugger)
{
   watched_shader *shader = debugger->shaders;
   debugger->shaders = shader->next;
   if (debugger->profile_path)
      report_profile(debugger, shader);
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++)
      free(shader->tallies[i]);
   free(shader);
}

static int
remove_shader(sim_debugger *debugger, const uint64_t *address)
{
   pthread_mutex_lock(&debugger->lock);
   bool found = find_shader(debugger, *address);
   if (found)
      remove_first_shader(debugger);
   pthread_mutex_unlock(&debugger->lock);
   return found ? 0 : -ENOENT;
}

int
sim_debugger_ioctl(sim_device *device, unsigned long request, void *argument)
{
   if (request == CHECK_IOCTL_START)
      return start(device, argument);
   if (device->debugger && request == CHECK_IOCTL_ADD_SHADER)
      return add_shader(device->debugger, argument);
   if (device->debugger && request == CHECK_IOCTL_REMOVE_SHADER)
      return remove_shader(device->debugger, argument);
   return -EINVAL;
}

void
sim_debugger_destroy(sim_debugger *debugger)
{
   if (!debugger)
      return;
   while (debugger->shaders)
      remove_first_shader(debugger);
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (debugger->watches[i])
         munmap(debugger->watches[i], sizeof(watch));
   }
   report_finish(debugger);
   race_forget_buffers(&debugger->memory);
   pthread_mutex_destroy(&debugger->memory.lock);
   pthread_mutex_destroy(&debugger->lock);
   free(debugger->log_path);
   free(debugger->profile_path);
   free(debugger);
}

sim_watch *
sim_debugger_watch(sim_debugger *debugger, unsigned worker, uint64_t entry, uint64_t launch,
                   const uint32_t id[3])
{
   pthread_mutex_lock(&debugger->lock);
   watched_shader *shader = find_shader(debugger, entry);
   pthread_mutex_unlock(&debugger->lock);
   if (!shader)
      return NULL;

   const check_shader *info = &shader->info;
   if (!debugger->watches[worker])
      debugger->watches[worker] = sim_workspace_create(sizeof(watch));
   if (debugger->profile_path && !shader->tallies[worker])
      shader->tallies[worker] = calloc(info->code_size / SIM_CODE_UNIT + 1, sizeof(sim_tally));
   watch *w = debugger->watches[worker];
   if (!w) {
      sim_report("the host has no memory for TEPUI_CHECK or TEPUI_PROFILE");
      return NULL;
   }

   sim_tally *tallies = shader->tallies[worker];
   w->base = (sim_watch){info->address, tallies ? info->code_size : 0, tallies};
   w->debugger = debugger;
   w->shader = shader;
   w->worker = worker;
   w->launch = launch;
   w->id = id;
   w->num_arrived = 0;
   memset(w->arrived, 0, MAX2(shader->invocations, MAX_LANES));
   memset(w->is_initialized, false, info->shared_size);
   memset(w->is_initialized, true, info->cleared_shared_size);
   race_begin_group(w);
   return &w->base;
}
