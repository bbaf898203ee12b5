/* Numbers and names as users type them, and text as we show it. */
#include "psprof/json.h"
#include "psprof/number.h"
#include "psprof/text.h"
#include "tests/unit/unit.h"

TEST(counts_are_read_as_meant)
{
        const char *const million[] = {"1000000",   " 1,000,000\n", "1e6",       "1E+06",
                                       "1_000_000", "1 000 000",    "1000000.0", "+0.1e7"};
        struct error err;
        uint64_t value;

        for (size_t i = 0; i < ARRAY_COUNT(million); i++) {
                assert_true(number_parse_count(million[i], &value, &err));
                assert_int_equal(value, 1000000);
        }
        assert_true(number_parse_count("18446744073709551615", &value, &err));
        assert_int_equal(value, UINT64_MAX);
}

TEST(doubtful_counts_are_refused)
{
        const char *const doubtful[] = {"",
                                        "-1",
                                        "1,5",
                                        "10.000",
                                        "1.5",
                                        "0,100",
                                        "1,0000",
                                        "0x10",
                                        "nan",
                                        "1e999",
                                        "12abc",
                                        "1e",
                                        "18446744073709551616"};
        struct error err;
        uint64_t value;

        for (size_t i = 0; i < ARRAY_COUNT(doubtful); i++)
                assert_false(number_parse_count(doubtful[i], &value, &err));
}

TEST(unprintable_bytes_are_spelt_out)
{
        AUTO_VEC text_buffer text = {0};

        text_append_printable(&text, "\033[1m\xc3\xa9\xff\xc0\xaf\xc2\x9b\xed\xa0\x80\n\xe2\x82");
        assert_string_equal(
                text_string(&text),
                "\\x1b[1m\xc3\xa9\\xff\\xc0\\xaf\\xc2\\x9b\\xed\\xa0\\x80\\x0a\\xe2\\x82");
}

TEST(json_strings_stay_text)
{
        char written[128] = "";
        struct json_writer json = {.stream = fmemopen(written, sizeof(written), "w")};

        json_open_array(&json, NULL);
        json_string(&json, NULL, "</script>\"\\\n\xff\xc3\xa9");
        json_string(&json, NULL, NULL);
        json_close_array(&json);
        fclose(json.stream);
        assert_string_equal(written, "[\"\\u003c/script>\\\"\\\\\\u000a\\\\xff\xc3\xa9\",null]\n");
}

TEST(a_swap_is_one_edit)
{
        assert_int_equal(text_distance("papi_l2_dmc", "PAPI_L2_DCM"), 1);
        assert_int_equal(text_distance("kitten", "sitting"), 3);
        assert_int_equal(text_distance("", "abc"), 3);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(counts_are_read_as_meant),
                cmocka_unit_test(doubtful_counts_are_refused),
                cmocka_unit_test(unprintable_bytes_are_spelt_out),
                cmocka_unit_test(json_strings_stay_text),
                cmocka_unit_test(a_swap_is_one_edit),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
