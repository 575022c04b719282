/* Preloaded, it takes away nameless files, which NFS lacks, and with NO_THREADS set, threads. */

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): the C library asks for it.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>

int open(const char* file, int oflag, ...) {
  if ((oflag & O_TMPFILE) == O_TMPFILE) {
    errno = EOPNOTSUPP;
    return -1;
  }
  va_list rest;
  va_start(rest, oflag);
  const mode_t mode = oflag & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, file, oflag, mode);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attr, void* (*start_routine)(void*),
                   void* arg) {
  int (*const create)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*) =
      dlsym(RTLD_NEXT, "pthread_create");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable.
  return getenv("NO_THREADS") ? EAGAIN : create(thread, attr, start_routine, arg);
}
