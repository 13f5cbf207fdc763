#include "base/base.h"
#include "check.h"

static void a_member_has_the_programs_name_or_else_its_own(void **state) {
    cgh_options options = {0};
    assert_string_equal(cgh_option_name(NULL, "tile").text, "`tile`");
    assert_string_equal(cgh_option_name(&options, "tile").text, "`tile`");
    options.option_names =
        (const char *const[]){"threads", "shard", "tile", "--tile", "field", NULL};
    assert_string_equal(cgh_option_name(&options, "tile").text, "--tile");
    assert_string_equal(cgh_option_name(&options, "shard").text, "`shard`");
    assert_string_equal(cgh_option_name(&options, "field").text, "`field`");
}

RUN_SUITE(TEST(a_member_has_the_programs_name_or_else_its_own))
