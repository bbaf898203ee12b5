/* The signal that brings samples. */
#include "psrun/agent/signals.h"

#include <errno.h>
#include <sys/auxv.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/next.h"

#define SIGNAL_STACK_BYTES (256 << 10)
/* What a sample needs of a stack: the kernel's frame, where it doesn't say, and the handler's. */
#define SIGNAL_FRAME_BYTES 4096
#define HANDLER_BYTES 2048
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

static bool installed;
/* The program has an alternate stack that is too small, so samples keep off them all. */
static atomic_bool avoids_alternate_stacks;
static struct signal_taker taker;
static struct sigaction program_action;
static THREAD_LOCAL bool program_blocks;
/* The program waits for signals of this number, so the thread's mask is its own again. */
static THREAD_LOCAL bool given_back;

static uint64_t change_mask(int how, uint64_t mask)
{
        uint64_t before = 0;

        kernel_call(SYS_rt_sigprocmask, how, &mask, &before, sizeof(mask));
        return before;
}

uint64_t signals_block_all(void)
{
        return change_mask(SIG_SETMASK, UINT64_MAX);
}

void signals_restore(uint64_t mask)
{
        change_mask(SIG_SETMASK, mask);
}

static void send_again(siginfo_t *info)
{
        if (info->si_code == SI_TKILL) {
                kernel_call(SYS_tgkill, getpid(), kernel_call(SYS_gettid), SAMPLE_SIGNAL);
        } else if (kernel_call(SYS_rt_sigqueueinfo, getpid(), SAMPLE_SIGNAL, info) != 0) {
                /* Only the main thread may pass for another sender. */
                kill(getpid(), SAMPLE_SIGNAL);
        }
}

static bool take_pending(siginfo_t *info)
{
        uint64_t mask = SAMPLE_BIT;

        return kernel_call(SYS_rt_sigtimedwait, &mask, info, &(struct timespec){0}, sizeof(mask)) >
               0;
}

/* With sampling stopped: queues the program's signal again, and drops any sample's that arrived
 * meanwhile, which the program would take for its own. */
static void hand_back(const siginfo_t *info, ucontext_t *context)
{
        siginfo_t kept[4] = {*info};
        size_t count = 1;

        while (count < sizeof(kept) / sizeof(kept[0]) && take_pending(&kept[count]))
                count += !taker.take(&kept[count], context);
        for (size_t i = 0; i < count; i++)
                send_again(&kept[i]);
}

static void deliver_to_program(siginfo_t *info, ucontext_t *context)
{
        struct sigaction action = program_action;

        if (program_blocks && !given_back) {
                given_back = true;
                taker.give_up();
                sigaddset(&context->uc_sigmask, SAMPLE_SIGNAL);
                hand_back(info, context);
        } else if (action.sa_handler == SIG_DFL) {
                next()->sigaction(SAMPLE_SIGNAL, &action, NULL);
                send_again(info);
        } else if (action.sa_handler != SIG_IGN) {
                if (action.sa_flags & SA_RESETHAND)
                        program_action.sa_handler = SIG_DFL;
                sigorset(&action.sa_mask, &action.sa_mask, &context->uc_sigmask);
                if (!(action.sa_flags & SA_NODEFER))
                        sigaddset(&action.sa_mask, SAMPLE_SIGNAL);
                next()->pthread_sigmask(SIG_SETMASK, &action.sa_mask, NULL);
                if (action.sa_flags & SA_SIGINFO)
                        action.sa_sigaction(SAMPLE_SIGNAL, info, context);
                else
                        action.sa_handler(SAMPLE_SIGNAL);
        }
}

static void handle(int number, siginfo_t *info, void *context)
{
        int saved_errno = errno;

        (void)number;
        if (!taker.take(info, context))
                deliver_to_program(info, context);
        errno = saved_errno;
}

static bool install(struct sigaction *before)
{
        struct sigaction action = {.sa_sigaction = handle,
                                   .sa_flags = SA_SIGINFO | SA_RESTART |
                                               (avoids_alternate_stacks ? 0 : SA_ONSTACK)};

        /* Unlike sigfillset, this holds back cancellation too. */
        for (size_t i = 0; i < sizeof(action.sa_mask); i++)
                ((unsigned char *)&action.sa_mask)[i] = UCHAR_MAX;
        return next()->sigaction(SAMPLE_SIGNAL, &action, before) == 0;
}

void signals_install(struct signal_taker given)
{
        taker = given;
        installed = install(&program_action);
}

EXPORTED int sigaltstack(const stack_t *ss, stack_t *oss)
{
        int saved_errno = errno;
        size_t needed = (getauxval(AT_MINSIGSTKSZ) ?: SIGNAL_FRAME_BYTES) + HANDLER_BYTES;

        if (ss && !(ss->ss_flags & SS_DISABLE) && ss->ss_size < needed &&
            !atomic_exchange(&avoids_alternate_stacks, true) && installed && agent_is_active())
                install(NULL);
        errno = saved_errno;
        return next()->sigaltstack(ss, oss);
}

bool signals_seem_blocked(void)
{
        return program_blocks;
}

void signals_enter_thread(bool seem_blocked)
{
        program_blocks = (change_mask(SIG_UNBLOCK, SAMPLE_BIT) & SAMPLE_BIT) || seem_blocked;
}

bool signals_have_own_stack(void)
{
        stack_t stack = {0};

        if (avoids_alternate_stacks)
                return false;
        if (kernel_call(SYS_sigaltstack, NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
                return stack.ss_sp;
        stack = (stack_t){.ss_sp = kernel_map(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
                          .ss_size = SIGNAL_STACK_BYTES};
        return stack.ss_sp && kernel_call(SYS_sigaltstack, &stack, NULL) == 0;
}

void signals_hand_over(void)
{
        while (!given_back && take_pending(NULL))
                continue;
        if (program_blocks)
                change_mask(SIG_BLOCK, SAMPLE_BIT);
}

void signals_after_failed_exec(void)
{
        if (program_blocks && !given_back)
                change_mask(SIG_UNBLOCK, SAMPLE_BIT);
}

static int filter_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set,
                       sigset_t *before)
{
        bool named = set && sigismember(set, SAMPLE_SIGNAL) == 1;
        bool blocked = program_blocks;
        sigset_t allowed;

        if (!installed || given_back || (!named && !blocked) || !agent_is_active())
                return change(how, set, before);
        if (set) {
                allowed = *set;
                if (how != SIG_UNBLOCK)
                        sigdelset(&allowed, SAMPLE_SIGNAL);
        }
        int result = change(how, set ? &allowed : NULL, before);

        if (result == 0 && before && blocked)
                sigaddset(before, SAMPLE_SIGNAL);
        if (result == 0 && set && (named || how == SIG_SETMASK))
                program_blocks = named && how != SIG_UNBLOCK;
        return result;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
        return filter_mask(next()->sigprocmask, how, set, before);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
        return filter_mask(next()->pthread_sigmask, how, set, before);
}

bool signals_is_guarded(int number)
{
        return number == SAMPLE_SIGNAL && installed && (agent.is_retired || agent_is_active());
}

void signals_swap_action(const struct sigaction *action, struct sigaction *before)
{
        struct sigaction earlier = program_action;

        if (action)
                program_action = *action;
        if (before)
                *before = earlier;
}

/* Handlers often block all signals, and their time would be missed. One on a stack of its own keeps
 * its mask, since that stack may have no room for a second signal's frame. */
static int set_other_action(int number, const struct sigaction *action, struct sigaction *before)
{
        static sighandler_t opened_handlers[NSIG];
        struct sigaction opened;
        bool opens = action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
                     !(action->sa_flags & SA_ONSTACK) &&
                     sigismember(&action->sa_mask, SAMPLE_SIGNAL) == 1 && agent_is_active();

        if (opens) {
                opened = *action;
                sigdelset(&opened.sa_mask, SAMPLE_SIGNAL);
        }
        int result = next()->sigaction(number, opens ? &opened : action, before);

        if (result != 0 || number >= NSIG)
                return result;
        if (before && opened_handlers[number] && before->sa_handler == opened_handlers[number])
                sigaddset(&before->sa_mask, SAMPLE_SIGNAL);
        /* A child made by vfork has its own handlers, but its parent's memory. */
        if (opens || (action && opened_handlers[number] && agent_is_active()))
                opened_handlers[number] = opens ? opened.sa_handler : NULL;
        return result;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
        if (!signals_is_guarded(number))
                return set_other_action(number, action, before);
        signals_swap_action(action, before);
        return 0;
}

static sighandler_t set_handler(sighandler_t handler, int flags)
{
        sighandler_t before = program_action.sa_handler;

        program_action = (struct sigaction){.sa_handler = handler, .sa_flags = flags};
        return before;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
        return signals_is_guarded(number) ? set_handler(handler, SA_RESTART)
                                          : next()->signal(number, handler);
}

/* What signal means in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
        return signals_is_guarded(number) ? set_handler(handler, (int)SA_RESETHAND | SA_NODEFER)
                                          : next()->sysv_signal(number, handler);
}

EXPORTED sighandler_t sysv_signal(int number, sighandler_t handler)
{
        return __sysv_signal(number, handler);
}

/* The C library's older calls go past sigaction. */

INTERPOSE(sighandler_t, bsd_signal, (int number, sighandler_t handler))
{
        return signal(number, handler);
}

INTERPOSE(sighandler_t, ssignal, (int number, sighandler_t handler))
{
        return signal(number, handler);
}

INTERPOSE(int, sigignore, (int number))
{
        return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

INTERPOSE(sighandler_t, sigset, (int number, sighandler_t handler))
{
        bool holds = handler == SIG_HOLD;
        struct sigaction before;
        sigset_t only = {0};
        sigset_t blocked;

        if (sigaddset(&only, number) != 0 ||
            sigaction(number, holds ? NULL : &(struct sigaction){.sa_handler = handler}, &before) !=
                    0 ||
            sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked) != 0)
                return SIG_ERR;
        return sigismember(&blocked, number) ? SIG_HOLD : before.sa_handler;
}
