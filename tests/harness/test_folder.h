/* Temporary folders for tests that use files. */
#pragma once

/* Makes an empty folder. Its path lives in the test's job. */
const char *test_folder_create(void);
void test_folder_remove(const char *folder);

/* "FOLDER/NAME", in the test's job. */
const char *test_folder_path(const char *folder, const char *name);
void test_folder_write(const char *folder, const char *name, const char *text);
