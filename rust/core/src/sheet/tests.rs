use super::*;
use crate::qualify::LogEntry;

const HEADER: &str = "package,version,type,unit,justification,by\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Log> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read_deviation_log(&folder.path().join(name))
}

#[test]
fn csv_as_spreadsheets_save_it_reads_like_a_clean_one() {
    let clean = read("a.csv", format!("{HEADER}p,1.10,examples,u,\"5\"\" disk\",QA")).unwrap();
    assert_eq!(clean.entries[0].justification, "5\" disk");
    let variants = [
        format!("{HEADER}p,1.10,examples,u,5\" disk,QA\n"),
        format!("{HEADER}p,'1.10,examples,u,5\" disk,QA,\n\n{HEADER}"),
        "\u{feff}sep=;\r\nLog, 2027;;\r\n;;\r\nPackage; Version ;TYPE;Unit;Justification;By;\r\n\
         p\u{a0};1.10;Examples;u;5\" disk;QA;\r\n;;;;;;\r\n"
            .into(),
        "by\tunit\tpackage\tversion\ttype\tjustification\r\rQA\tu\tp\t1.10\texamples\t5\" disk\r"
            .into(),
    ];
    for text in variants {
        assert_eq!(read("a.csv", &text).unwrap(), clean, "{text}");
    }
}

#[test]
fn an_inch_mark_merges_no_rows() {
    let rows = "p,1.0,tests,a,5\" disk,QA\np,1.0,tests,b,3\" disk,QA\n";
    assert_eq!(read("a.csv", format!("{HEADER}{rows}")).unwrap().entries.len(), 2);
}

#[test]
fn a_doubtful_file_is_refused_with_its_cause() {
    let rows = [
        ("p,1,tests,a,why,QA", "Row 2 of the log has the version '1'"),
        ("p,1.0,test,a,why,QA", "the type 'test'"),
        (",1.0,tests,a,why,QA", "no package"),
        ("p,1.0,tests,a,why, and more,QA", "double quotes"),
        ("p,1.0,tests,a,\"why,QA\n", "quote in row 2 is not closed"),
        ("p,1.0,tests,a,\"why,QA\np,1.0,tests,b,disk 5\",QA\n", "quote in row 2 is not closed"),
        ("p,1.0,tests,a,\"disk 5\"\",QA\n\"p\",1.0,tests,b,why,QA\n", "row 2"),
    ];
    let files: [(&str, &[u8], &str); 6] = [
        ("a.csv", b"package,version,type,unit,by\n", "no column justification"),
        ("a.csv", b"package,version,type,unit,justification,by,By\n", "by twice"),
        ("a.csv", b"p,1.0,tests,a,why,QA", "no header"),
        ("a.csv", b"package,unit\n\xe4", "not in UTF-8. Save it as"),
        ("a.xlsx", HEADER.as_bytes(), "not an .xlsx file"),
        ("a.ods", b"", "save it as .xlsx"),
    ];
    let rows = rows.map(|(row, cause)| (read("a.csv", format!("{HEADER}{row}")), cause));
    for (log, cause) in rows.into_iter().chain(files.map(|it| (read(it.0, it.1), it.2))) {
        let message = log.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn text_comes_back_as_it_was_written() {
    let texts =
        ["=1+1", "-x", "1.10", "007", "a\nb, \"c\"; <d> &amp;", "_x0041_ ä✖", "'x'", "TRUE"];
    let entries = texts.map(|text| LogEntry {
        problem: text.into(),
        further: vec![text.into()],
        ..LogEntry::default()
    });
    let log = Log { further_columns: vec!["=CAPA".into()], entries: entries.into() };
    let folder = tempfile::tempdir().unwrap();
    for path in ["a.xlsx", "a.CSV"].map(|name| folder.path().join(name)) {
        write_deviation_log(&log.to_table(), &path).unwrap();
        assert!(write_deviation_log(&TextTable::default(), &path).is_err());
        assert_eq!(read_deviation_log(&path).unwrap(), log);
    }
}
