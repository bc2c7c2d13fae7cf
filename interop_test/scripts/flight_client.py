"""pyarrow's Flight client, with gRPC's default limit on messages, which pyarrow itself lifts."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import flight

import streams


def connect(location: str) -> Any:
    return flight.connect(location, generic_options=[("grpc.max_receive_message_length", 4 << 20)])


def descriptor_of(text: str) -> Any:
    if text.startswith("{"):
        return flight.FlightDescriptor.for_command(text)
    return flight.FlightDescriptor.for_path(*text.split("/"))


def fetch(location: str, descriptor: str, out: str) -> int:
    """Save the rows of every endpoint, and return how many endpoints there were."""
    with connect(location) as client:
        info = client.get_flight_info(descriptor_of(descriptor))
        table = pa.concat_tables(client.do_get(endpoint.ticket).read_all() for endpoint in info.endpoints)
        table.validate(full=True)
        for schema in info.schema, client.get_schema(descriptor_of(descriptor)).schema:
            if not schema.equals(table.schema, check_metadata=True):
                raise ValueError(f"promised\n{schema}\nand sent\n{table.schema}")
    streams.save(table, out)
    return len(info.endpoints)


def listing(location: str) -> dict[str, int]:
    with connect(location) as client:
        return {b"/".join(info.descriptor.path).decode(): info.total_records for info in client.list_flights()}


def put(location: str, path: str, source: str) -> str:
    table = streams.load(source)
    with connect(location) as client:
        writer, results = client.do_put(descriptor_of(path), table.schema)
        with writer:
            writer.write_table(table)
            writer.done_writing()
            return str(results.read().to_pybytes().decode())


def refusal(location: str, descriptor: str) -> str:
    try:
        with connect(location) as client:
            client.get_flight_info(descriptor_of(descriptor))
    except pa.ArrowException as error:
        return type(error).__name__
    return "none"


def save_large(stem: str) -> None:
    """Save two columns whose dictionaries, and a third whose values, are each over 4 MiB."""
    text = [f"{i:03}".ljust(10_000, "x") for i in range(500)]
    table = pa.table({"a": text, "b": text[::-1], "plain": text})
    streams.save(table, f"{stem}.arrows")
    pq.write_table(table, f"{stem}.parquet", use_dictionary=["a", "b"], dictionary_pagesize_limit=64 << 20)


def select(path: str, out: str) -> None:
    """Save what pyarrow itself reads for the query of the Go test."""
    streams.save(pq.read_table(path, columns=["b", "a"], filters=[("a", ">", "490")]), out)


def tour(location: str, password: str, folder: str) -> dict[str, str]:
    """Log in, append to a dataset twice, and query it. pyarrow also reads the files, in the server's folder."""
    ids = range(100)
    table = pa.table({"id": ids, "city": [["Oslo", "Lima"][i % 2] for i in ids], "year": [2023 + i % 2 for i in ids]})
    results: dict[str, Any] = {}
    with connect(location) as client:
        try:
            client.authenticate_basic_token("anyone", "not " + password)
        except flight.FlightError as error:
            results["wrong password"] = type(error).__name__
        options = flight.FlightCallOptions(headers=[client.authenticate_basic_token("anyone", password)])
        for keys in ["year"], None:
            target = descriptor_of(json.dumps({"path": "trips", "append": True, "partition_by": keys}))
            with client.do_put(target, table.schema, options)[0] as writer:
                writer.write_table(table)

        def query(**keys: Any) -> Any:
            info = client.get_flight_info(descriptor_of(json.dumps({"path": "trips", **keys})), options)
            return pa.concat_tables(client.do_get(part.ticket, options).read_all() for part in info.endpoints)

        stored = pq.read_table(f"{folder}/trips").group_by("year", use_threads=False).aggregate([("id", "count")])
        results["stored"] = stored.to_pydict()
        grouped = query(dictionaries="declared").group_by("city").aggregate([("id", "max")])
        results["grouped"] = grouped.sort_by("city").to_pydict()
        results["window"] = query(columns=["id"], where="id > 18", offset=1, limit=2, row_index="row").to_pydict()
        answers = query(aggregates=["count(*)", "max(id)"], group_by=["year"], where="id < 20")
        results["aggregates"] = answers.to_pydict()
    return {name: str(result) for name, result in results.items()}
