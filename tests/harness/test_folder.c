#include "harness/test_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/test.h"
#include "util/text.h"

const char *
test_folder_path(const char *folder, const char *name)
{
   util_text path = util_text_create(&test_job()->arena);
   util_text_printf(&path, "%s/%s", folder, name);
   return util_text_string(&path);
}

const char *
test_folder_create(void)
{
   const char *parent = getenv("TMPDIR");
   char *folder = mkdtemp((char *)test_folder_path(parent ? parent : P_tmpdir, "tepui-XXXXXX"));
   EXPECT(folder);
   return folder;
}

static int
remove_item(const char *path, const struct stat *status, int kind, struct FTW *place)
{
   return remove(path);
}

void
test_folder_remove(const char *folder)
{
   EXPECT_EQ(nftw(folder, remove_item, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void
test_folder_write(const char *folder, const char *name, const char *text)
{
   FILE *file = fopen(test_folder_path(folder, name), "w");
   EXPECT(file);
   fputs(text, file);
   EXPECT_EQ(fclose(file), 0);
}
