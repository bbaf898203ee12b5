/* Prints its pid, then the number of each signal that it gets, until SIGUSR2. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
        const int watched[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGRTMAX};
        sigset_t signals;
        int number = 0;

        sigemptyset(&signals);
        for (size_t i = 0; i < sizeof(watched) / sizeof(watched[0]); i++)
                sigaddset(&signals, watched[i]);
        sigprocmask(SIG_BLOCK, &signals, NULL);
        setlinebuf(stdout);
        printf("%d\n", (int)getpid());
        while (sigwait(&signals, &number) == 0 && number != SIGUSR2)
                printf("%d\n", number);
        return 0;
}
