/* Runs a raw stream on the simulated g13, for g13_machine.py.
 *
 *    g13_submit IMAGE STREAM_SIZE HELPER RENDER
 *
 * IMAGE starts with the stream. It is mapped at the USC base, and read-only at twice that, and is
 * rewritten with what the GPU left in it. The status is 1 after a fault. RENDER is the offset
 * of a render command's record in it, or 0 for a compute stream.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "g13_client.h"

static void
require(bool condition, const char *what)
{
   if (!condition) {
      perror(what);
      exit(2);
   }
}

static int
run_render(g13_client client, const uint8_t *record, uint32_t timestamps)
{
   struct {
      asahi_command_header header;
      asahi_render render;
   } command = {{ASAHI_RENDER, sizeof(asahi_render)}};
   memcpy(&command.render, record, sizeof(command.render));
   command.render.timestamps[3].object = timestamps;
   return g13_run(client, &command, sizeof(command));
}

int
main(int argc, char **argv)
{
   require(argc == 5, "arguments");
   g13_client client = g13_open();
   struct stat status;
   FILE *file = fopen(argv[1], "r+b");
   require(file && fstat(fileno(file), &status) == 0, argv[1]);
   size_t size = (size_t)status.st_size;
   g13_buffer image = g13_create_buffer(client, size);
   g13_buffer times = g13_create_buffer(client, ASAHI_PAGE_SIZE);
   require(image.bytes && times.bytes && fread(image.bytes, size, 1, file) == 1, argv[1]);
   require(
      !g13_bind(client, (asahi_bind){G13_READ_WRITE, image.handle, 0, size, G13_USC_BASE}) &&
         !g13_bind(client, (asahi_bind){ASAHI_BIND_READ, image.handle, 0, size, 2 * G13_USC_BASE}),
      "binding");

   g13_command command = g13_compute(G13_USC_BASE, strtoul(argv[2], NULL, 10));
   command.compute.helper.code = (uint32_t)strtoul(argv[3], NULL, 10);
   uint32_t timestamps = command.compute.timestamps[1].object = g13_bind_timestamps(client, times);
   size_t render = strtoul(argv[4], NULL, 10);
   require(render ? !run_render(client, image.bytes + render, timestamps)
                  : !g13_run(client, &command, sizeof(command)),
           "submission");

   uint64_t end_time;
   memcpy(&end_time, times.bytes, sizeof(end_time));
   require(fseek(file, 0, SEEK_SET) == 0 && fwrite(image.bytes, size, 1, file) == 1 &&
              fclose(file) == 0,
           argv[1]);
   sim_drm_ops.close(client.fd);
   return !end_time;
}
