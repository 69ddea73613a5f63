/* The thread that runs a device's jobs, and waiting for them. */
#include "sim/device.h"

static void *
run_jobs(void *argument)
{
   sim_device *device = argument;
   pthread_mutex_lock(&device->lock);
   while (device->first_job || !device->closing) {
      sim_job *job = device->first_job;
      if (!job) {
         pthread_cond_wait(&device->changed, &device->lock);
         continue;
      }
      device->first_job = job->next;

      pthread_mutex_unlock(&device->lock);
      job->run(device, job);
      pthread_mutex_lock(&device->lock);

      device->finished++;
      job->retire(device, job);
      pthread_cond_broadcast(&device->changed);
   }
   pthread_mutex_unlock(&device->lock);
   return NULL;
}

bool
sim_queue_start(sim_device *device)
{
   if (!device->thread_started)
      device->thread_started = sim_start_thread(&device->thread, run_jobs, device);
   return device->thread_started;
}

uint64_t
sim_queue_submit(sim_device *device, sim_job *job)
{
   job->next = NULL;
   if (device->first_job)
      device->last_job->next = job;
   else
      device->first_job = job;
   device->last_job = job;
   pthread_cond_broadcast(&device->changed);
   return ++device->submitted;
}

bool
sim_queue_wait_for_change(sim_device *device, int64_t deadline)
{
   if (deadline < 0)
      return pthread_cond_wait(&device->changed, &device->lock) == 0;
   if (deadline <= sim_now_ns())
      return false;

   struct timespec until = {deadline / SIM_NS_PER_SECOND, deadline % SIM_NS_PER_SECOND};
   pthread_cond_timedwait(&device->changed, &device->lock, &until);
   return true;
}

bool
sim_queue_wait(sim_device *device, uint64_t fence, int64_t deadline)
{
   while (device->finished < fence) {
      if (!sim_queue_wait_for_change(device, deadline))
         return false;
   }
   return true;
}

void
sim_queue_stop(sim_device *device)
{
   pthread_mutex_lock(&device->lock);
   device->closing = true;
   pthread_cond_broadcast(&device->changed);
   pthread_mutex_unlock(&device->lock);
   if (device->thread_started)
      pthread_join(device->thread, NULL);
}
