/* Runs raw command streams on the simulated gfx1030, for machine.py, which has the memory map.
 *
 *    submit RING_TYPE CODE DATA COMMANDS...
 *
 * Each file of commands gets a context of its own. DATA is rewritten with what the GPU left in it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "client.h"

enum {
   CODE = 0x10000000,
   DATA = 0x20000000,
   READ_ONLY_DATA = 0x30000000,
   UNLISTED = 0x40000000,
   SCRATCH = 0x50000000,
   COMMANDS = 0x60000000,
   REGION_SIZE = 0x100000,
};

static void
require(bool condition, const char *what)
{
   if (!condition) {
      perror(what);
      exit(2);
   }
}

static client_buffer
make_buffer(int fd, size_t size, uint64_t address, uint32_t flags)
{
   client_buffer buffer = client_create_buffer(fd, size, address != UNLISTED);
   require(buffer.words && client_map(fd, buffer, address, flags) == 0, "buffer");
   return buffer;
}

static client_buffer
load_file(int fd, const char *path, uint64_t address, uint32_t flags)
{
   struct stat status;
   FILE *file = fopen(path, "rb");
   require(file && fstat(fileno(file), &status) == 0, path);
   client_buffer buffer = make_buffer(fd, (size_t)status.st_size, address, flags);
   require(fread(buffer.words, buffer.size, 1, file) == 1, path);
   fclose(file);
   return buffer;
}

int
main(int argc, char **argv)
{
   require(argc > 4, "arguments");
   int fd = sim_drm_ops.open("gfx1030");
   require(fd >= 0, "gfx1030");
   load_file(fd, argv[2], CODE, CLIENT_EXECUTE);
   client_buffer data = load_file(fd, argv[3], DATA, CLIENT_WRITE);
   require(client_map(fd, data, READ_ONLY_DATA, CLIENT_READ) == 0, "alias");
   make_buffer(fd, REGION_SIZE, UNLISTED, CLIENT_WRITE);
   make_buffer(fd, REGION_SIZE, SCRATCH, CLIENT_WRITE);

   bool lost = false;
   for (int i = 4; i < argc; i++) {
      client_job job = {
         .context = client_create_context(fd),
         .ring_type = (uint32_t)strtoul(argv[1], NULL, 10),
         .address = COMMANDS + (uint64_t)(i - 4) * REGION_SIZE,
      };
      job.dwords = (uint32_t)load_file(fd, argv[i], job.address, CLIENT_READ).size / 4;
      require(client_submit(fd, job) == 0, "submission");
      lost |= client_wait_idle(fd, job.context) != 0;
   }

   FILE *file = fopen(argv[3], "wb");
   require(file && fwrite(data.words, data.size, 1, file) == 1 && fclose(file) == 0, argv[3]);
   sim_drm_ops.close(fd);
   return lost;
}
