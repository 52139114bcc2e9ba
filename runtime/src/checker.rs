//! The library's entry point.

use std::fmt::{self, Display};

use tosa_tables::tables::Target;
use tosa_tables::validate::Validator;
use tosa_tables::{Kind, ParseError, Tables};

use crate::check::{self, Findings, Targets};
use crate::graph::Graph;
use crate::read::{self, Document, Source, Unreadable};
use crate::report::diagnostic::{Diagnostic, Diagnostics};
use crate::report::location::{Locate, Nowhere};
use crate::report::{Contents, Foreign, Report, Verdict};
use crate::rewrite::{self, infer, infer::InputShape};

/// Checks and rewrites models. Set it up once and use it for any number of them, on any thread.
#[derive(Clone)]
#[must_use]
pub struct Checker {
    pub(crate) tables: &'static Tables,
    pub(crate) target: Option<Target>,
    pub(crate) allow_legacy_rows: bool,
    pub(crate) list_skipped: bool,
    pub(crate) is_strict: bool,
    pub(crate) max_ram: Option<u64>,
    /// Whether a report may name a target that the model passes.
    pub(crate) names_other_target: bool,
    pub(crate) inputs: Vec<InputShape>,
    pub(crate) may_narrow: bool,
    pub(crate) part: Option<String>,
    /// Set if the tables were loaded.
    #[cfg(feature = "load")]
    pub(crate) directories: Option<crate::load::Directories>,
}

impl Checker {
    /// A checker for the TOSA specification.
    pub fn new() -> Self {
        Self::with_tables(&tosa_tables::TABLES)
    }

    /// A checker for tables that `tosa_codegen::Build` made from the specification and an overlay.
    ///
    /// ```
    /// let checker = tosa_compliance::Checker::with_tables(&tosa_tables::TABLES);
    /// assert!(checker.target("1.0,pro_int,acme_mac").is_err());
    /// ```
    pub fn with_tables(tables: &'static Tables) -> Self {
        Self {
            tables,
            target: None,
            allow_legacy_rows: false,
            list_skipped: false,
            is_strict: false,
            max_ram: None,
            names_other_target: true,
            inputs: Vec::new(),
            may_narrow: false,
            part: None,
            #[cfg(feature = "load")]
            directories: None,
        }
    }

    /// Sets the target, from text such as `1.0,pro_int,8k` or from a [`tosa_tables::Target`].
    ///
    /// A device, such as `ethos-u55`, is a whole target. If the overlays name just one device, that
    /// is the target unless this sets another. Without either, a model's own `tosa.target_env` or
    /// a delegate's `tosa_spec` is used, or else everything in the newest version (for a `.tosa`
    /// file, in its own version).
    pub fn target(mut self, target: impl Display) -> Result<Self, ParseError> {
        self.target = Some(self.tables.parse_target(&target.to_string())?);
        Ok(self)
    }

    /// Whether to accept, with a warning, the rows that LLVM shipped and the specification lacks.
    pub fn allow_legacy_rows(mut self, allow: bool) -> Self {
        self.allow_legacy_rows = allow;
        self
    }

    /// Whether a warning, or an operation that is [not judged](Report::foreign), fails a model.
    /// Each then adds a finding that says so.
    pub fn strict(mut self, strict: bool) -> Self {
        self.is_strict = strict;
        self
    }

    /// Fails a program that Vela has compiled if a method needs more [RAM](crate::Ram) than this.
    /// Any other model is then unreadable, since only its compiler knows what it needs.
    pub fn max_ram(mut self, bytes: u64) -> Self {
        self.max_ram = Some(bytes);
        self
    }

    /// What every report of this checker starts from.
    pub(crate) fn contents(&self) -> Contents {
        Contents { tables: Some(self.tables), is_strict: self.is_strict, ..Contents::default() }
    }

    /// Whether [`Report::skipped`] lists each check that needed an unknown value.
    ///
    /// ```
    /// let model = "func.func @main(%x: tensor<4xi32>, %y: tensor<4xi32>) {
    ///   %z = tosa.intdiv %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    ///   return
    /// }";
    /// let report = tosa_compliance::Checker::new().list_skipped(true).validate(model);
    /// assert_eq!(report.skipped()[0].rule(), "divisor-not-zero");
    /// ```
    pub fn list_skipped(mut self, list: bool) -> Self {
        self.list_skipped = list;
        self
    }

    /// Checks the bytes of one file: MLIR text or bytecode, SPIR-V, `.tosa`, `.pte` or `.vgf`.
    /// The last two have a report for each of their [parts](Report::parts).
    pub fn validate(&self, model: impl AsRef<[u8]>) -> Report {
        self.validate_source(Source::whole(model.as_ref()))
    }

    /// The least targets that a model passes. The checker's own target plays no part.
    ///
    /// If it passes none, the error is its report against everything in the newest version. If only
    /// [`strict`](Self::strict) fails it, the report is against the first of the least targets.
    ///
    /// ```
    /// let model = "func.func @main(%x: tensor<4xi32>) {
    ///   %y = tosa.add %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    ///   return
    /// }";
    /// let targets = tosa_compliance::Checker::new().requires(model)?;
    /// assert_eq!(targets, ["1.0,pro_int,8k", "1.0,pro_fp,8k"]);
    /// # Ok::<(), tosa_compliance::Report>(())
    /// ```
    pub fn requires(&self, model: impl AsRef<[u8]>) -> Result<Vec<String>, Report> {
        self.requires_source(Source::whole(model.as_ref()))
    }

    pub(crate) fn validate_source(&self, source: Source<'_>) -> Report {
        if let Some(container) = read::container::open(source.bytes) {
            return self.validate_container(container);
        }
        match read::read(self.tables, source) {
            Ok(document) => self.validate_document(document, source),
            Err(unreadable) => self.unreadable(*unreadable),
        }
    }

    /// `source` is what the document was read from. Findings that `fix` would cure say so.
    pub(crate) fn validate_document(&self, document: Document<'_>, source: Source<'_>) -> Report {
        if self.max_ram.is_some() {
            return self.refusal(check::not_compiled());
        }
        let Document { graph, mut locator } = match self.with_inputs(document) {
            Ok(document) => document,
            Err(unreadable) => return self.unreadable(*unreadable),
        };
        let (contents, found) = match self.targets_of(&graph) {
            Ok(targets) => self.judge(&graph, &targets),
            Err(diagnostic) => return self.unreadable(Unreadable(*diagnostic, locator)),
        };
        Report::new(contents, rewrite::with_hints(self, graph, source, found), &mut *locator)
    }

    pub(crate) fn validate_graph(&self, graph: &Graph<'_>, locator: &mut dyn Locate) -> Report {
        if self.max_ram.is_some() {
            return self.refusal(check::not_compiled());
        }
        match self.targets_of(graph) {
            Ok(targets) => self.report(graph, locator, &targets),
            Err(diagnostic) => self.with_own_target(Report::unreadable(*diagnostic, locator)),
        }
    }

    pub(crate) fn requires_source(&self, source: Source<'_>) -> Result<Vec<String>, Report> {
        if let Some(container) = read::container::open(source.bytes) {
            return self.requires_container(container);
        }
        let document = read::read(self.tables, source).and_then(|read| self.with_inputs(read));
        let mut document = document.map_err(|unreadable| self.unreadable(*unreadable))?;
        self.requires_graph(&document.graph, &mut *document.locator)
    }

    pub(crate) fn requires_graph(
        &self,
        graph: &Graph<'_>,
        locator: &mut dyn Locate,
    ) -> Result<Vec<String>, Report> {
        let targets =
            check::least_targets(self.tables, &|visit| visit(graph), self.allow_legacy_rows);
        if targets.is_empty() {
            return Err(self.report(graph, locator, &self.most_lenient().into()));
        }
        // What `strict` objects to is the same on every target that the model passes.
        let strict =
            self.is_strict.then(|| self.report(graph, locator, &self.validator(targets[0]).into()));
        if let Some(report) = strict.filter(|report| report.verdict() != Verdict::Pass) {
            return Err(report);
        }
        Ok(targets.into_iter().map(|target| self.text_of(target)).collect())
    }

    /// The one that was set, or else the device of an overlay.
    pub(crate) fn own_target(&self) -> Option<Target> {
        self.target.or_else(|| self.tables.default_target())
    }

    pub(crate) fn most_lenient(&self) -> Validator {
        self.validator(self.tables.everything(self.tables.newest_version()))
    }

    /// The parts of one model may state different targets.
    pub(crate) fn text_of_all(&self, targets: &[Target]) -> String {
        Vec::from_iter(targets.iter().map(|target| self.text_of(*target))).join("; ")
    }

    pub(crate) fn text_of(&self, target: Target) -> String {
        target.display(self.tables).to_string()
    }

    pub(crate) fn validator(&self, target: Target) -> Validator {
        Validator { tables: self.tables, target, allow_legacy_rows: self.allow_legacy_rows }
    }

    pub(crate) fn unreadable(&self, Unreadable(diagnostic, mut locator): Unreadable<'_>) -> Report {
        self.with_own_target(Report::unreadable(diagnostic, &mut *locator))
    }

    /// The report on a model that is unreadable as a whole.
    pub(crate) fn refusal(&self, diagnostic: Diagnostic) -> Report {
        self.with_own_target(Report::unreadable(diagnostic, &mut Nowhere))
    }

    pub(crate) fn with_own_target(&self, mut report: Report) -> Report {
        report.0.target = self.own_target().map(|target| self.text_of(target));
        report
    }

    /// The checker's own target overrides those of the model.
    pub(crate) fn targets_of(&self, graph: &Graph<'_>) -> Result<Targets, Box<Diagnostic>> {
        let own = self.own_target();
        let version = graph.version().unwrap_or(self.tables.newest_version());
        let default = self.validator(own.unwrap_or(self.tables.everything(version)));
        let declared = graph.targets().iter().filter(|_| own.is_none()).map(|declared| {
            let target = self.tables.parse_target(&declared.text).map_err(|error| {
                let diagnostic = Diagnostic::unreadable(
                    Some(declared.site),
                    format!("in tosa.target_env: {error}"),
                );
                Box::new(diagnostic.help("pass --target, which overrides the model's own"))
            });
            target.map(|target| self.validator(target))
        });
        Ok(Targets { default, declared: declared.collect::<Result<_, _>>()? })
    }

    fn report(&self, graph: &Graph<'_>, locator: &mut dyn Locate, targets: &Targets) -> Report {
        let (contents, found) = self.judge(graph, targets);
        Report::new(contents, found, locator)
    }

    fn judge(&self, graph: &Graph<'_>, targets: &Targets) -> (Contents, Diagnostics) {
        let mut findings = Findings::new(graph, self.list_skipped);
        findings.has_inputs = !self.inputs.is_empty();
        check::run(graph, targets, &mut findings);

        let used = targets.in_use(graph);
        let is_liftable = |diagnostic: &Diagnostic| {
            diagnostic.cause.missing().is_some()
                || matches!(diagnostic.kind, Kind::Level | Kind::Device)
        };
        let passes_with = match used[..] {
            _ if !self.names_other_target => None,
            [only]
                if findings.diagnostics.has_errors()
                    && findings.diagnostics.errors().all(is_liftable) =>
            {
                check::nearest_target(graph, self.allow_legacy_rows, only)
            }
            _ => None,
        };
        let foreign =
            graph.foreign().iter().filter(|(name, _)| !read::mlir::is_inert(self.tables, name));
        let foreign = foreign.map(|(name, &(count, site))| Foreign {
            name: name.clone(),
            count,
            site: Some(site),
        });
        let contents = Contents {
            target: Some(self.text_of_all(&used)),
            operators: graph.operator_count(),
            foreign: foreign.collect(),
            skipped_count: findings.skipped_count,
            passes_with: passes_with.map(|target| self.text_of(target)),
            ..self.contents()
        };
        let mut diagnostics = graph.defects().clone();
        diagnostics.append(findings.diagnostics);
        (
            contents,
            if self.inputs.is_empty() {
                diagnostics
            } else {
                infer::without_effects(graph, diagnostics)
            },
        )
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker")
            .field("target", &self.target.map(|target| self.text_of(target)))
            .finish_non_exhaustive()
    }
}
