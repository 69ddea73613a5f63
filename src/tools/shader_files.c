#include "tools/shader_files.h"

#include <fts.h>
#include <stdlib.h>

#include "tools/frontend.h"

static bool
is_wanted(const FTSENT *entry)
{
   switch (entry->fts_info) {
   case FTS_D:
   case FTS_DP:
   case FTS_DC: return false;
   case FTS_DNR:
   case FTS_ERR: return true;
   /* A pipe or a device, which could block for ever. */
   case FTS_DEFAULT: return entry->fts_level == FTS_ROOTLEVEL;
   default: return entry->fts_level == FTS_ROOTLEVEL || frontend_is_shader_name(entry->fts_name);
   }
}

static void
walk(util_arena *arena, char *path, shader_files *files)
{
   FTS *tree = fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
   if (!tree) {
      util_vec_push(arena, files, path);
      return;
   }
   for (const FTSENT *entry; (entry = fts_read(tree));) {
      if (is_wanted(entry))
         util_vec_push(arena, files, util_memdup(arena, entry->fts_path, entry->fts_pathlen + 1u));
   }
   fts_close(tree);
}

static int
compare_paths(const void *a, const void *b)
{
   return strcmp(*(const char *const *)a, *(const char *const *)b);
}

shader_files
shader_files_find(util_arena *arena, char *const *paths)
{
   shader_files files = {0};
   for (; *paths; paths++)
      walk(arena, *paths, &files);
   if (!files.count)
      return files;
   qsort(files.data, files.count, sizeof(*files.data), compare_paths);

   uint32_t kept = 1;
   for (uint32_t i = 1; i < files.count; i++) {
      if (strcmp(files.data[i], files.data[kept - 1]) != 0)
         files.data[kept++] = files.data[i];
   }
   files.count = kept;
   return files;
}
