/* The plainer forms of names, as g++, clang, rustc, gfortran and Go spell them. */
#include "psprocess/symbols/function_name.h"

#include "tests/unit/unit.h"

/* A case without a second name is left as it is. */
static void check(const char *(*shorten)(struct names *, const char *),
                  const char *const cases[][2], size_t count)
{
        GUARD(names_deinit) struct names names = {0};

        for (size_t i = 0; i < count; i++)
                assert_string_equal(shorten(&names, cases[i][0]), cases[i][1] ?: cases[i][0]);
}

TEST(source_names_lack_the_suffixes_of_clones)
{
        static const char *const cases[][2] = {
                {"relax.constprop.0.isra.0", "relax"},
                {"relax.cold", "relax"},
                {"relax.llvm.1234", "relax"},
                {"f(int, ...) [clone .part.0] [clone .cold]", "f(int, ...)"},
                {"f() [clone ._omp_fn.1] [clone .cold]", "f() [clone ._omp_fn.1]"},
                {"MAIN__._omp_fn.0"},
                {"main.part"},
                {"main.coldStart"},
                {"libx.part.1+0x40"},
                {".cold"},
        };

        check(function_source_name, cases, ARRAY_COUNT(cases));
}

TEST(short_names_lack_types)
{
        static const char *const cases[][2] = {
                {"double relax<double>(std::vector<double, std::allocator<double> >&)", "relax"},
                {"std::vector<int> const& a::b<int>::c<(1>2)>(void (*)(int)) const", "a::b::c"},
                {"(anonymous namespace)::Grid::~Grid()", "(anonymous namespace)::Grid::~Grid"},
                {"f(int) const::{lambda(int)#1}::operator()(int) const",
                 "f::{lambda(int)#1}::operator()"},
                {"std::ostream& std::operator<< <char>(std::ostream&)", "std::operator<<"},
                {"int (&ar<int>(int)) [3]", "ar"},
                {"void (*a::pick<int>(int))(std::string)", "a::pick"},
                {"int (A::*member<int>(int))(int) const", "member"},
                {"int (* const (*twice<int>(int)) [2])(char)", "twice"},
                {"int (*(*twice<int>(int))(int))(char)", "twice"},
                {"int (&A::operator*<int>(int)) [3]", "A::operator*"},
                {"decltype (*(g<int>())) f<int>(int)", "f"},
                {"bool operator><int>(int, int)", "operator>"},
                {"auto std::operator<=><char, X<char> >(A const&, A const&)", "std::operator<=>"},
                {"bool operator<=<int>(int, int)", "operator<="},
                {"A::operator<(A const&)", "A::operator<"},
                {"operator new[](unsigned long)", "operator new[]"},
                {"name[abi:cxx11](int) [clone .cold]", "name"},
                {"__invoke<main(int, char**)::<lambda()> >", "__invoke"},
                {"core::ptr::drop_in_place<[u8; 4]>", "core::ptr::drop_in_place"},
                {"<T as core::fmt::Debug>::fmt"},
                {"main.(*Grid).relax"},
                {"JS:*<anonymous> /srv/a.js:1:2"},
                {"(stack cut short)"},
                {"libz.so.1+0x4920"},
                {"f<((", "f"},
                {"<>>> "},
                {""},
        };

        check(function_short_name, cases, ARRAY_COUNT(cases));
}

TEST(typed_names_are_those_of_the_source_or_the_manual)
{
        static const char *const cases[][2] = {
                {"dgemm_", "dgemm"},
                {"__memcmp_avx2_movbe", "memcmp"},
                {"__GI___libc_malloc", "malloc"},
                {"__ieee754_pow_fma", "pow"},
                {"memcpy@plt", "memcpy"},
                {"PMPI_Allreduce", "MPI_Allreduce"},
                {"mpi_allreduce_f08ts_", "MPI_Allreduce"},
                {"<crab::Circle as crab::Shape>::area", "crab::Circle::area"},
                {"relax.constprop.0", "relax"},
                {"libz.so.1+0x4920"},
                {"_"},
                {""},
        };

        check(function_typed_name, cases, ARRAY_COUNT(cases));
}

TEST(jit_names_lack_their_marks_and_places)
{
        static const char *const cases[][2] = {
                {"JS:*fib /srv/a.js:1:2", "fib"},
                {"LazyCompile:~fib /srv/a.js:1", "fib"},
                {"py::fib:/srv/a.py", "fib"},
                {"int Main.fib(int)", "Main.fib"},
                {"plain"},
        };

        check(function_jit_name, cases, ARRAY_COUNT(cases));
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(source_names_lack_the_suffixes_of_clones),
                cmocka_unit_test(short_names_lack_types),
                cmocka_unit_test(typed_names_are_those_of_the_source_or_the_manual),
                cmocka_unit_test(jit_names_lack_their_marks_and_places),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
