/* glibc opens libgcc_s.so.1 only when a thread is cancelled, and aborts if it is missing. */
#include <pthread.h>
#include <unistd.h>

static void *wait_forever(void *unused) {
  for (;;) pause();
  return unused;
}

int main(void) {
  pthread_t thread;
  void *result = NULL;
  if (pthread_create(&thread, NULL, wait_forever, NULL) || pthread_cancel(thread)) return 1;
  return pthread_join(thread, &result) || result != PTHREAD_CANCELED;
}
