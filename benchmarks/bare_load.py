"""python benchmarks/bare_load.py FILE DATABASE: the baseline of `load`, which checks nothing.

A Parquet file goes into a DuckDB file by `create table as`; a CSV file into a PostgreSQL URL by COPY.
"""

import json
import sys

COLUMNS = """
    trip_id text, vendor_id int, pickup_at timestamp, dropoff_at timestamp, passenger_count int, trip_distance float8,
    rate_code_id int, store_and_fwd_flag text, pu_location_id int, do_location_id int, payment_type int,
    fare_amount float8, extra float8, mta_tax float8, tip_amount float8, tolls_amount float8,
    improvement_surcharge float8, total_amount float8, congestion_surcharge float8, airport_fee float8
"""


def into_duckdb(path, database):
    import duckdb

    with duckdb.connect(database) as db:
        db.execute("set enable_progress_bar = false")
        return db.execute("create table trips as from read_parquet(?)", [path]).fetchone()[0]


def into_postgres(path, url):
    import psycopg

    with psycopg.connect(url) as connection, connection.cursor() as cursor, open(path, "rb") as file:
        cursor.execute(f"create table trips ({COLUMNS})")
        with cursor.copy("copy trips from stdin (format csv, header)") as copy:
            while block := file.read(2**20):
                copy.write(block)
        return cursor.rowcount


if __name__ == "__main__":
    load = into_postgres if sys.argv[2].startswith("postgresql://") else into_duckdb
    print(json.dumps({"rows": load(*sys.argv[1:])}))
