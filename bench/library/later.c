/* Preloaded, this puts the clock 40 days ahead. libfaketime needs shared memory, which the
   children's namespaces hide. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sys/time.h>
#include <time.h>

#define AHEAD (40 * 86400)

int clock_gettime(clockid_t clock, struct timespec *now) {
  static int (*real)(clockid_t, struct timespec *);
  if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
  int status = real(clock, now);
  if (clock == CLOCK_REALTIME) now->tv_sec += AHEAD;
  return status;
}

int gettimeofday(struct timeval *now, void *zone) {
  struct timespec fine;
  clock_gettime(CLOCK_REALTIME, &fine);
  TIMESPEC_TO_TIMEVAL(now, &fine);
  return 0;
}

time_t time(time_t *copy) {
  struct timespec fine;
  clock_gettime(CLOCK_REALTIME, &fine);
  if (copy) *copy = fine.tv_sec;
  return fine.tv_sec;
}

int timespec_get(struct timespec *now, int base) {
  clock_gettime(CLOCK_REALTIME, now);
  return base;
}

/* The kernel gets a deadline by the true clock. One by the monotonic clock is far smaller. */
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline) {
  int (*real)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *) =
    dlsym(RTLD_NEXT, "pthread_cond_timedwait");
  struct timespec true_deadline = *deadline;
  if (deadline->tv_sec > time(NULL) - AHEAD / 2) true_deadline.tv_sec -= AHEAD;
  return real(condition, mutex, &true_deadline);
}
