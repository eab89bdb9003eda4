"""The functions that a contract's SQL may call: each reads only its arguments, and always gives the same result."""

_OPERATORS = """
    + - * / // % ** ^ || & | << >> ~ ~~ !~~ ~~* !~~* ~~~ ^@ -> ->> @ @> <@ && xor
    add subtract multiply divide mod like_escape not_like_escape ilike_escape not_ilike_escape
"""
_NUMBERS = """
    abs acos asin atan atan2 bit_count cbrt ceil ceiling cos degrees even exp fdiv floor fmod gcd greatest isfinite
    isinf isnan lcm least ln log log10 log2 pi pow power radians round round_even sign sin sqrt tan trunc
"""
_TEXT = """
    ascii base64 bit_length char_length character_length chr concat concat_ws contains damerau_levenshtein decode
    editdist3 encode ends_with from_base64 from_hex hamming hex instr jaccard jaro_similarity jaro_winkler_similarity
    lcase left len length length_grapheme levenshtein lower lpad ltrim md5 nfc_normalize octet_length ord position
    prefix regexp_escape regexp_extract regexp_extract_all regexp_full_match regexp_matches regexp_replace
    regexp_split_to_array replace reverse right rpad rtrim sha1 sha256 split split_part starts_with str_split
    string_split string_split_regex string_to_array strip_accents strlen strpos substr substring suffix to_base64
    to_hex translate trim ucase unhex unicode upper url_decode url_encode uuid_extract_version
"""
_TIME = """
    age century date_add date_diff date_part date_sub date_trunc datediff datepart datesub datetrunc day dayname
    dayofmonth dayofweek dayofyear decade epoch epoch_ms epoch_ns epoch_us hour isodow isoyear julian last_day
    make_date make_time make_timestamp make_timestamptz microsecond millisecond minute month monthname quarter second
    strftime strptime time_bucket timezone to_centuries to_days to_decades to_hours to_microseconds to_milliseconds
    to_minutes to_months to_quarters to_seconds to_timestamp to_weeks to_years try_strptime week weekday weekofyear
    year yearweek
"""
_NESTED = """
    array_contains array_extract array_has array_has_all array_has_any array_length array_position array_slice
    array_to_string json json_array_length json_contains json_exists json_extract json_extract_string json_keys
    json_type json_valid json_value list_bool_and list_bool_or list_contains list_count list_distinct list_extract
    list_filter list_has list_has_all list_has_any list_max list_min list_position list_slice list_sort list_sum
    list_transform list_unique list_value row struct_extract
"""
_CHOICES = "coalesce if ifnull nullif"

SCALARS = frozenset(f"{_OPERATORS} {_NUMBERS} {_TEXT} {_TIME} {_NESTED} {_CHOICES}".split())
AGGREGATES = frozenset(("avg", "count", "count_if", "count_star", "max", "min", "sum"))
# The run's clock stands in for these, so that --now and a replay give the same verdict again.
CLOCKS = {
    "now": "timestamptz",
    "current_timestamp": "timestamptz",
    "get_current_timestamp": "timestamptz",
    "localtimestamp": "timestamp",
    "current_date": "date",
    "today": "date",
}
