//! Location attributes, and the `loc(...)` after an op or an argument.

use smallvec::smallvec;

use super::Parser;
use crate::attrs::{AttrList, Location};
use crate::{Attr, AttrData, Loc, Result, ensure};

impl Parser<'_> {
    /// `place`, with the attribute of a `loc(...)` if that comes next.
    #[inline]
    pub fn trailing_location(&mut self, place: Loc) -> Result<Loc> {
        if self.eat("loc") { self.location_of(place) } else { Ok(place) }
    }

    fn location_of(&mut self, place: Loc) -> Result<Loc> {
        self.between("(", ")", |p| {
            if p.peek() != b'#' {
                return Ok(place.with_attr(p.cx, p.location()?));
            }
            let used = p.loc();
            let name = p.sigil_name()?;
            let loc = place.awaiting_attr(p.cx);
            p.awaited_locations.push((loc, name, used));
            Ok(loc)
        })
    }

    pub(super) fn resolve_awaited_locations(&mut self) -> Result {
        for &(loc, name, used) in &self.awaited_locations {
            let attr = self.attr_aliases.get(name).copied();
            let attr =
                attr.ok_or_else(|| used.error(format!("the alias `{name}` is never defined")))?;
            loc.supply_attr(self.cx, self.as_location(attr, used)?);
        }
        Ok(())
    }

    fn as_location(&self, attr: Attr, loc: Loc) -> Result<Attr> {
        let is_location = matches!(attr.data(self.cx), AttrData::Location(_));
        ensure!(is_location, loc, "expected a location, but found {}", self.cx.show(attr));
        Ok(attr)
    }

    pub(super) fn location(&mut self) -> Result<Attr> {
        let loc = self.loc();
        if self.peek() == b'#' {
            let attr = self.attr()?;
            return self.as_location(attr, loc);
        }
        let location = self.nested(Self::location_parts)?;
        Ok(match location {
            Location::Fused { metadata: None, parts } if parts.len() < 2 => {
                parts.first().copied().unwrap_or(Attr::UNKNOWN_LOCATION)
            }
            _ => self.cx.intern_attr(AttrData::Location(location)),
        })
    }

    fn location_parts(&mut self) -> Result<Location> {
        if self.eat("unknown") {
            Ok(Location::Unknown)
        } else if self.eat("callsite") {
            self.between("(", ")", |p| {
                let callee = p.location()?;
                p.expect("at")?;
                Ok(Location::CallSite { callee, caller: p.location()? })
            })
        } else if self.eat("fused") {
            let metadata =
                if self.at("<") { Some(self.between("<", ">", Self::attr)?) } else { None };
            let mut parts = AttrList::new();
            let mut seen = rustc_hash::FxHashSet::default();
            self.list("[", "]", |p| p.location().map(|part| parts.push(part)))?;
            parts.retain(|part| *part != Attr::UNKNOWN_LOCATION && seen.insert(*part));
            Ok(Location::Fused { metadata, parts })
        } else if self.peek() == b'"' {
            self.named_location()
        } else {
            Err(self.expected("a location"))
        }
    }

    fn named_location(&mut self) -> Result<Location> {
        let name = self.string()?;
        if !self.eat(":") {
            let child = if self.at("(") {
                self.between("(", ")", Self::location)?
            } else {
                Attr::UNKNOWN_LOCATION
            };
            return Ok(Location::Name { name, child });
        }
        let line = self.integer()?;
        let mut position = smallvec![line, if self.eat(":") { self.integer()? } else { 0 }];
        if self.eat("to") {
            if !self.at(":") {
                position.extend(Some(self.integer()?).filter(|&end| end != line));
            }
            self.expect(":")?;
            position.push(self.integer()?);
        }
        Ok(Location::File { file: name, position })
    }
}
