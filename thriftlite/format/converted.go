package format

// equivalents gives each converted type its logical type.
var equivalents = [...]LogicalType{
	ConvertedUTF8:            {Kind: LogicalString},
	ConvertedMap:             {Kind: LogicalMap},
	ConvertedMapKeyValue:     {Kind: LogicalMap},
	ConvertedList:            {Kind: LogicalList},
	ConvertedEnum:            {Kind: LogicalEnum},
	ConvertedDecimal:         {Kind: LogicalDecimal},
	ConvertedDate:            {Kind: LogicalDate},
	ConvertedTimeMillis:      {Kind: LogicalTime, IsAdjustedToUTC: true, Unit: Millis},
	ConvertedTimeMicros:      {Kind: LogicalTime, IsAdjustedToUTC: true, Unit: Micros},
	ConvertedTimestampMillis: {Kind: LogicalTimestamp, IsAdjustedToUTC: true, Unit: Millis},
	ConvertedTimestampMicros: {Kind: LogicalTimestamp, IsAdjustedToUTC: true, Unit: Micros},
	ConvertedUint8:           {Kind: LogicalInteger, BitWidth: 8},
	ConvertedUint16:          {Kind: LogicalInteger, BitWidth: 16},
	ConvertedUint32:          {Kind: LogicalInteger, BitWidth: 32},
	ConvertedUint64:          {Kind: LogicalInteger, BitWidth: 64},
	ConvertedInt8:            {Kind: LogicalInteger, BitWidth: 8, IsSigned: true},
	ConvertedInt16:           {Kind: LogicalInteger, BitWidth: 16, IsSigned: true},
	ConvertedInt32:           {Kind: LogicalInteger, BitWidth: 32, IsSigned: true},
	ConvertedInt64:           {Kind: LogicalInteger, BitWidth: 64, IsSigned: true},
	ConvertedJSON:            {Kind: LogicalJSON},
	ConvertedBSON:            {Kind: LogicalBSON},
	ConvertedInterval:        {Kind: LogicalInterval},
}

// Annotation returns the element's logical type, or else the one that its
// converted type stands for. The kind may be one that this package does not know.
func (e *SchemaElement) Annotation() LogicalType {
	converted := e.ConvertedType.Or(-1)
	// parquet-java writes UNKNOWN beside the converted types that have no logical type.
	known := e.LogicalType.Kind > LogicalNone && e.LogicalType.Kind <= LogicalFile && e.LogicalType.Kind != LogicalUnknown
	if known || converted < 0 || int(converted) >= len(equivalents) {
		return e.LogicalType
	}
	t := equivalents[converted]
	if t.Kind == LogicalDecimal {
		t.Scale, t.Precision = e.Scale.Value, e.Precision.Value
	}
	return t
}

// Annotate sets the element's logical type and, for old readers, the converted
// type that goes with it.
func (e *SchemaElement) Annotate(t LogicalType) {
	if t.Kind != LogicalInterval {
		e.LogicalType = t
	}
	switch t.Kind {
	case LogicalDecimal:
		e.Scale, e.Precision = Some(t.Scale), Some(t.Precision)
		t.Scale, t.Precision = 0, 0
	case LogicalTime, LogicalTimestamp:
		t.IsAdjustedToUTC = true // local times take the same converted types
	}
	for converted := range equivalents {
		if equivalents[converted] == t {
			e.ConvertedType = Some(ConvertedType(converted))
			return
		}
	}
}
