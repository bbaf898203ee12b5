/* Has 700 threads wait for a mutex each, and then prints its pid and waits for its input to end. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define LOCKS 700

static pthread_mutex_t locks[LOCKS];

static void *take(void *lock)
{
        pthread_mutex_lock(lock);
        return NULL;
}

int main(void)
{
        for (int i = 0; i < LOCKS; i++)
                if (pthread_mutex_init(&locks[i], NULL) || pthread_mutex_lock(&locks[i]) ||
                    pthread_create(&(pthread_t){0}, NULL, take, &locks[i]))
                        return 1;
        printf("%d\n", (int)getpid());
        fflush(stdout);
        return getchar() != EOF;
}
