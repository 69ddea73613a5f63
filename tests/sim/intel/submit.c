/* Runs raw batches on a simulated Intel GPU, for intel_machine.py.
 *
 *    submit TARGET IMAGE OFFSET...
 *
 * IMAGE is the only buffer, and is rewritten with what the GPU left in it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "client.h"

#define IMAGE_ADDRESS 0x10000000

static void
require(bool condition, const char *what)
{
   if (!condition) {
      perror(what);
      exit(2);
   }
}

int
main(int argc, char **argv)
{
   require(argc > 3, "arguments");
   int fd = sim_drm_ops.open(argv[1]);
   require(fd >= 0, argv[1]);

   struct stat status;
   FILE *file = fopen(argv[2], "r+b");
   require(file && fstat(fileno(file), &status) == 0, argv[2]);
   size_t size = (size_t)status.st_size;
   client_buffer image = client_create_buffer(fd, size, IMAGE_ADDRESS);
   require(image.words && fread(image.words, size, 1, file) == 1, argv[2]);

   for (int i = 3; i < argc; i++)
      require(client_run(fd, &image.object, 1, (uint32_t)strtoul(argv[i], NULL, 0)) == 0, argv[i]);
   bool lost = client_is_lost(fd);

   require(fseek(file, 0, SEEK_SET) == 0 && fwrite(image.words, size, 1, file) == 1 &&
              fclose(file) == 0,
           argv[2]);
   sim_drm_ops.close(fd);
   return lost;
}
