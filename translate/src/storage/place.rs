//! Parts of variables, and the reads and writes of them.

use std::rc::Rc;

use super::Shape;
use super::file::{File, pick, replace};
use super::port::Position;
use crate::{Builder, Type, Val, Vals, shader};

/// A shape, with a file at each leaf.
pub(super) enum Node<'b> {
    Vector(Vec<Rc<File<'b>>>),
    Array(Rc<Node<'b>>, u32),
    Struct(Vec<Rc<Node<'b>>>),
}

impl<'b> Node<'b> {
    /// `starts` holds the position, among the variable's scalars, of each copy of `shape` in the arrays around it.
    pub(super) fn split(
        shape: &Shape,
        starts: &[usize],
        file: &mut impl FnMut(Type, &[usize]) -> Rc<File<'b>>,
    ) -> Rc<Self> {
        let shifted = |offset: usize| starts.iter().map(|start| start + offset).collect::<Vec<_>>();
        Rc::new(match shape {
            Shape::Vector(ty, components) => {
                Self::Vector((0..*components as usize).map(|at| file(*ty, &shifted(at))).collect())
            }
            Shape::Array(element, len) => {
                let stride = element.scalar_count();
                let copies =
                    starts.iter().flat_map(|start| (0..*len as usize).map(move |index| start + index * stride));
                Self::Array(Self::split(element, &copies.collect::<Vec<_>>(), file), *len)
            }
            Shape::Struct(members) => {
                let mut offset = 0;
                let split = |member: &Shape| {
                    let node = Self::split(member, &shifted(offset), file);
                    offset += member.scalar_count();
                    node
                };
                Self::Struct(members.iter().map(split).collect())
            }
        })
    }

    /// Visits the file and the index of each scalar, in order.
    fn visit(&self, index: Val<'b>, visit: &mut impl FnMut(&File<'b>, Val<'b>)) {
        match self {
            Self::Vector(files) => files.iter().for_each(|file| visit(file, index)),
            Self::Array(element, len) => (0..*len).for_each(|at| element.visit(index * *len + at, visit)),
            Self::Struct(members) => members.iter().for_each(|member| member.visit(index, visit)),
        }
    }
}

/// A variable, or a part of one. A step or a swizzle that its shape lacks is a fault of the front end, and panics.
#[derive(Clone)]
pub struct Place<'b> {
    node: Rc<Node<'b>>,
    /// The index into every file under the node, so far.
    index: Val<'b>,
    /// An address that picks one of a vector's components at run time.
    component: Option<Val<'b>>,
}

impl<'b> Place<'b> {
    pub(super) fn whole(b: &'b Builder, node: Rc<Node<'b>>) -> Self {
        Self { node, index: b.u32(0), component: None }
    }

    /// The element, the component or (for a constant address) the member at an address.
    pub fn at(&self, address: Val<'b>) -> Self {
        match (&*self.node, address.constant()) {
            (Node::Array(element, len), _) => {
                Self { node: element.clone(), index: self.index * *len + address.umin(len - 1), component: None }
            }
            (Node::Vector(files), Some(component)) => self.swizzle(&[(component as usize).min(files.len() - 1)]),
            (Node::Vector(_), None) => Self { component: Some(address), ..self.clone() },
            (Node::Struct(members), member) => {
                Self { node: members[member.expect("a member's address is constant") as usize].clone(), ..self.clone() }
            }
        }
    }

    /// Some components of a vector, in any order. For a write, they are its mask.
    pub fn swizzle(&self, components: &[usize]) -> Self {
        let Node::Vector(files) = &*self.node else { panic!("only a vector has components") };
        let files = components.iter().map(|&component| files[component].clone()).collect();
        Self { node: Rc::new(Node::Vector(files)), index: self.index, component: None }
    }

    pub fn read(&self) -> Vals<'b> {
        self.read_from(None)
    }

    /// Reads an input as it is at another position in the pixel.
    pub fn interpolate(&self, position: shader::Place, operands: &[Val<'b>]) -> Vals<'b> {
        self.read_from(Some((position, operands)))
    }

    /// Takes a value of the right type for each scalar.
    pub fn write(&self, values: &[Val<'b>]) {
        let merged = self.component.map(|address| replace(&self.read_node(None), address, values[0]));
        let mut values = merged.as_deref().unwrap_or(values).iter();
        self.node
            .visit(self.index, &mut |file, index| file.write(index, *values.next().expect("a value for each scalar")));
    }

    fn read_from(&self, position: Option<Position<'_, 'b>>) -> Vals<'b> {
        let values = self.read_node(position);
        match self.component {
            Some(address) => Vals::from_elem(pick(&values, address), 1),
            None => values,
        }
    }

    fn read_node(&self, position: Option<Position<'_, 'b>>) -> Vals<'b> {
        let mut values = Vals::new();
        self.node.visit(self.index, &mut |file, index| values.push(file.read(index, position)));
        values
    }
}
