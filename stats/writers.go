package stats

import "github.com/chevron/chevron/internal/createdby"

// A writer is a row of the table of evidence. Its statistics are trusted, but for
// its faults.
type writer struct {
	name     string
	evidence evidence
	faults   []writerFault
}

// A writerFault is a kind of statistic that a writer can get wrong.
type writerFault struct {
	kind     Kind
	where    scope
	fixedIn  version // the first without it, or zero
	evidence evidence
	reason   string
}

type version = createdby.Version

// unfixed is also for a fault whose fix created_by does not show.
var unfixed version

type evidence string

const (
	tested evidence = "tested" // by the conformance test in interop_test
	read   evidence = "read"   // in the writer's source, history or issue tracker
)

// writers is the table of evidence. docs/statistics.md shows it.
var writers = [...]writer{
	createdby.Chevron: {"Chevron", tested, nil},

	createdby.ParquetCpp: {"parquet-cpp", tested, []writerFault{
		{Bounds, unsigned.or(binaries), version{1, 3}, read, "compares them as signed"},
		{Bounds, floats, version{1, 4}, read, "compares with NaN"},
		{Bounds, zeroBound, version{4}, read, "rounds tiny bounds to zero"},
		{Bounds, byteDecimals, version{4}, read, "compares them byte by byte"},
		{Bounds, byteArrays.and(arrowDictionary), version{11}, read, "looks only at a chunk's first array"},
		{Exactness, infiniteBound, version{25}, read, "bounds infinities by the largest finite number"},
		{Exactness, byteArrays.and(arrowDictionary).and(someNulls), unfixed, tested, "takes in entries that no row has"},
		{Exactness, byteArrays.and(arrowDictionary).and(nested), unfixed, tested, "takes in the values under null parents"},
		{NullCount, byteArrays.and(arrowDictionary), version{11}, read, "looks only at a chunk's first array"},
		{NullCount, byteArrays.and(arrowDictionary).and(inStruct).and(someValues), unfixed, tested, "leaves out null structs"},
		{NullCount, inList, unfixed, tested, "can leave out null and empty lists"},
	}},

	createdby.ParquetJava: {"parquet-java", tested, []writerFault{
		{Bounds, unsigned.or(binaries).or(byteDecimals), version{1, 10}, read, "compares them as signed"},
		{Bounds, floats, version{1, 10}, read, "compares with NaN"},
		{BloomFilter, booleans, unfixed, tested, "leaves the filter empty"},
	}},

	createdby.DuckDB: {"DuckDB", tested, []writerFault{
		{Exactness, binaries.and(dictionaries), unfixed, tested, "gives the bounds of a whole enum"},
		{Exactness, infiniteBound, version{1, 4, 3}, read, "bounds infinities by the largest finite number"},
		{NullCount, someNulls, version{1, 1, 1}, read, "adds up the counts of earlier row groups"},
		{NullCount, inList.and(someNulls), unfixed, tested, "counts null structs in a list twice"},
	}},

	// Its created_by has no version, so every fault that it ever had counts.
	createdby.Polars: {"Polars", tested, []writerFault{
		{Bounds, floats, unfixed, tested, "leaves out pages that hold a NaN"},
		{Bounds, byteDecimals, unfixed, tested, "compares pages byte by byte"},
		{Bounds, unsigned, unfixed, tested, "compares pages as signed"},
		{Bounds, binaries, unfixed, read, "took a prefix as equal to the longer value before 1.37, and gives no version"},
		{Exactness, booleans.and(someNulls), unfixed, read, "has taken null as false"},
		{Exactness, nested, unfixed, read, "has taken in the values under null parents"},
		{NullCount, dictionaries.and(someNulls), unfixed, tested, "counts them again for each page"},
		{NullCount, inList, unfixed, tested, "leaves out null and empty lists"},
		{NullCount, inStruct, unfixed, read, "has left out null structs"},
		{PageIndex, unbounded, unfixed, read, "calls a page without bounds all null"},
		{PageIndex, floats, unfixed, tested, "calls a page that holds a NaN all null"},
		{PageIndex, dictionaries.and(someNulls), unfixed, tested, "gives each page the statistics of its whole chunk"},
	}},

	createdby.Arrow2: {"arrow2", read, []writerFault{
		{Bounds, everywhere, unfixed, read, "takes the least of the pages' maximums"},
		{NullCount, dictionaries.or(nested), unfixed, read, "counts those of the dictionary or the leaf, not of the rows"},
		{PageIndex, everywhere, unfixed, read, "calls a page without bounds all null"},
	}},

	createdby.ArrowRs: {"arrow-rs", read, append([]writerFault{
		{Bounds, everywhere, version{5, 2}, read, "misorders most types"},
		{Bounds, unsigned.or(byteDecimals), version{13}, read, "misorders them"},
		{NullCount, everywhere, version{20}, read, "can leave them uncounted"},
		{PageIndex, everywhere, version{45}, read, "loses pages that are all null or all NaN"},
	}, arrowRsFaults...)},
	createdby.DataFusion: {"DataFusion", tested, arrowRsFaults},
	createdby.DeltaRs:    {"delta-rs", tested, arrowRsFaults},

	createdby.ArrowGo: {"arrow-go", tested, []writerFault{
		{Bounds, unsigned, version{18, 3}, read, "compares them as signed"},
		{Bounds, binaries.or(fixedLength), version{18, 7}, read, "keeps bounds in buffers that are reused"},
		{Bounds, byteArrays.and(arrowDictionary), version{18, 9}, read, "passes over the empty string"},
		{Bounds, halfFloats, unfixed, tested, "compares with NaN"},
		{Exactness, arrowDictionary, unfixed, tested, "takes null as zero, and takes in entries that no row has"},
		{Exactness, infiniteBound, version{18, 9}, read, "bounds infinities by the largest finite number"},
		{NullCount, arrowDictionary.and(nested), unfixed, tested, "leaves out null structs"},
		{NullCount, inList, version{18, 3}, read, "gets the levels of required elements wrong"},
		{PageIndex, inList, version{18, 9}, read, "starts pages inside a row"},
		{PageIndex, arrowDictionary, unfixed, read, "gives one page the statistics of a whole array"},
		{BloomFilter, arrowDictionary, version{18, 9}, read, "leaves the values out"},
	}},

	createdby.ParquetGo: {"parquet-go", tested, []writerFault{
		{Bounds, binaries, version{0, 21}, read, "loses earlier pages and the empty string"},
		{Bounds, byteDecimals.or(halfFloats), version{0, 32, 1}, read, "compares them byte by byte"},
		{Bounds, floats, version{0, 28}, read, "compares with NaN"},
		{Bounds, floats.and(dictionaries), unfixed, tested, "compares with NaN"},
		{PageIndex, everywhere, version{0, 20}, read, "overwrites one row group's null pages with the next one's"},
		{PageIndex, unbounded, unfixed, tested, "gives zeros for the bounds that it was told to skip"},
		{PageIndex, binaries, unfixed, tested, "can shorten a maximum to below the values"},
		{PageIndex, fixedLength, unfixed, tested, "gives no entry to a page of nulls"},
		{BloomFilter, everywhere, version{0, 17}, read, "can leave values out"},
		{BloomFilter, booleans, unfixed, tested, "hashes other bytes than a reader does"},
		{BloomFilter, fellBack, unfixed, tested, "leaves out the values that are not in the dictionary"},
	}},

	createdby.Xitongsys: {"xitongsys/parquet-go", tested, []writerFault{
		{Bounds, floats, unfixed, tested, "compares with NaN"},
		{NullCount, everywhere, unfixed, tested, "miscounts by each page's first value"},
		{PageIndex, everywhere, unfixed, tested, "miscounts pages and rows"},
	}},

	createdby.Fastparquet: {"fastparquet", tested, []writerFault{
		{Bounds, everywhere, version{2022}, read, "writes them even when it failed to compute them"},
		{Bounds, dictionaries, unfixed, tested, "goes by the order of the categories"},
		{Bounds, requiredTimes, unfixed, tested, "stores NaT as the least integer, and leaves it out"},
	}},

	createdby.Trino: {"Trino", read, []writerFault{
		{BloomFilter, everywhere, version{460}, read, "can leave out a dictionary's values"},
	}},

	createdby.Impala: {"Impala", read, []writerFault{
		{Bounds, floats, version{2, 12}, read, "compares with NaN"},
		{NullCount, everywhere, version{2, 10}, read, "does not yet count them"},
	}},

	createdby.ClickHouse: {"ClickHouse", read, []writerFault{
		{Bounds, byteDecimals, version{25, 10}, read, "compares them byte by byte"},
		{PageIndex, everywhere, version{25, 3}, read, "starts pages inside a row"},
		{PageIndex, binaries, unfixed, read, "gives a long bound as the empty string"},
	}},

	createdby.ParquetNet: {"Parquet.Net", read, []writerFault{
		{Bounds, everywhere, version{4, 25}, read, "is not known to get them right"},
		{Bounds, timestamps, unfixed, read, "gives milliseconds whatever the unit"},
		{Bounds, binaries.or(byteDecimals), unfixed, read, "orders or encodes them otherwise than the values"},
		{NullCount, everywhere, version{4, 25}, read, "is not known to get them right"},
		{NullCount, nested, version{6, 1}, read, "is not known to get them right"},
	}},

	// It has the faults of all the tested writers. The conformance test holds it to that.
	createdby.Unknown: {"an unknown writer", tested, []writerFault{
		{Bounds, unsigned.or(floats).or(byteDecimals), unfixed, tested, likeOthers},
		{Bounds, dictionaries.and(onlyDeprecated), unfixed, tested, likeOthers},
		{Bounds, requiredTimes.and(onlyDeprecated), unfixed, tested, likeOthers},
		{Exactness, everywhere, unfixed, tested, likeOthers},
		{NullCount, everywhere, unfixed, tested, likeOthers},
		{PageIndex, everywhere, unfixed, tested, likeOthers},
		{BloomFilter, everywhere, unfixed, tested, likeOthers},
	}},
}

const likeOthers = "may get them wrong, as a tested writer does"

// arrowRsFaults are shared by the programs that write through arrow-rs.
var arrowRsFaults = []writerFault{
	{Bounds, byteDecimals.and(byteArrays), unfixed, read, "misorders values of different lengths"},
	{PageIndex, inList, unfixed, tested, "calls a page all null if it has as many nulls as rows"},
}
