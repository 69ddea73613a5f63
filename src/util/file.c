#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/job.h"

#define MAX_NAME_ATTEMPTS 1000

static bool
system_error(util_error *error, const char *action)
{
   char buffer[128];
   const char *cause = strerror_r(errno, buffer, sizeof(buffer));
   return util_error_set(error, UTIL_ERROR_SYSTEM, "cannot %s: %s", action, cause);
}

typedef struct file_reader {
   util_arena *arena;
   int fd;
   UTIL_VEC(char) bytes;
} file_reader;

static void
read_to_end(util_job *job, void *data)
{
   file_reader *reader = data;
   struct stat status;
   size_t expected = fstat(reader->fd, &status) == 0 ? (size_t)status.st_size : 0;

   while (expected <= UTIL_FILE_MAX_SIZE) {
      /* One byte more to meet the end of the file, and one for the NUL. */
      util_vec_reserve(reader->arena, &reader->bytes, expected - reader->bytes.count + 2);
      size_t room = reader->bytes.capacity - reader->bytes.count - 1;
      ssize_t got = read(reader->fd, reader->bytes.data + reader->bytes.count, room);
      if (got == 0)
         return;
      if (got < 0 && errno != EINTR) {
         util_error cause;
         system_error(&cause, "read");
         util_job_fail(job, cause.kind, "%s", cause.message);
      }
      reader->bytes.count += (uint32_t)MAX2(got, 0);
      expected = MAX2(expected, reader->bytes.count);
   }
   util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "the file is larger than the limit of %zu MiB",
                 UTIL_FILE_MAX_SIZE >> 20);
}

char *
util_file_read(util_arena *arena, const char *path, size_t *size, util_error *error)
{
   file_reader reader = {.arena = arena, .fd = open(path, O_RDONLY | O_CLOEXEC)};
   if (reader.fd < 0) {
      system_error(error, "open");
      return NULL;
   }
   bool complete = util_job_run(arena->job, read_to_end, &reader);
   close(reader.fd);
   if (!complete) {
      *error = arena->job->error;
      return NULL;
   }
   reader.bytes.data[reader.bytes.count] = '\0';
   *size = reader.bytes.count;
   return reader.bytes.data;
}

static bool
write_and_close(int fd, const char *data, size_t size, util_error *error)
{
   while (size) {
      ssize_t written = write(fd, data, size);
      if (written < 0 && errno == EINTR)
         continue;
      if (written < 0) {
         system_error(error, "write");
         close(fd);
         return false;
      }
      data += written;
      size -= (size_t)written;
   }
   return close(fd) == 0 || system_error(error, "write");
}

/* Unlike mkstemp, this lets the umask decide the permissions. */
static int
create_beside(const char *path, char name[PATH_MAX])
{
   const char *slash = strrchr(path, '/');
   int folder_length = slash ? (int)(slash - path) + 1 : 0;

   for (unsigned attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
      if (snprintf(name, PATH_MAX, "%.*s.tepui-%d-%u", folder_length, path, gettid(), attempt) >=
          PATH_MAX) {
         errno = ENAMETOOLONG;
         break;
      }
      int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (fd >= 0 || errno != EEXIST)
         return fd;
   }
   return -1;
}

bool
util_file_write(const char *path, const void *data, size_t size, util_error *error)
{
   struct stat old;
   bool exists = stat(path, &old) == 0;
   if (exists && !S_ISREG(old.st_mode)) {
      int fd = open(path, O_WRONLY | O_CLOEXEC);
      return fd >= 0 ? write_and_close(fd, data, size, error) : system_error(error, "write");
   }

   char resolved[PATH_MAX], temporary[PATH_MAX];
   if (exists && realpath(path, resolved))
      path = resolved;
   int fd = create_beside(path, temporary);
   if (fd < 0)
      return system_error(error, "write");
   if (exists)
      fchmod(fd, old.st_mode & 0777);

   if (write_and_close(fd, data, size, error) &&
       (rename(temporary, path) == 0 || system_error(error, "write")))
      return true;
   unlink(temporary);
   return false;
}

const char *
util_file_as_text(const char *text, size_t *size, util_error *error)
{
   if (*size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2))) {
      util_error_set(error, UTIL_ERROR_INVALID, "the text is UTF-16; save it as UTF-8");
      return NULL;
   }
   const char *nul = memchr(text, 0, *size);
   if (nul) {
      util_error_set(error, UTIL_ERROR_INVALID,
                     "byte %zu is NUL: this is binary data or UTF-16, not UTF-8 text",
                     (size_t)(nul - text));
      return NULL;
   }
   if (*size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3)) {
      *size -= 3;
      return text + 3;
   }
   return text;
}

void
util_file_mend_line_ends(char *text, size_t size)
{
   const char *end = text + size;
   for (char *at = text; (at = memchr(at, '\r', (size_t)(end - at))); at++) {
      if (at + 1 == end || at[1] != '\n')
         *at = '\n';
   }
}
