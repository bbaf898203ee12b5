/* A plug-in whose thread-local variable the dynamic linker must set up in every existing thread. */
static __thread volatile int value __attribute__((tls_model("initial-exec"))) = 42;

int read_value(void)
{
        return value;
}
