//! Choices that arrive by name.

/// Declares an enum whose variants have one name each, for JSON, schemas, lists and errors alike.
macro_rules! named_choices {
    (
        $(#[$doc:meta])* $type:ident, $what:literal {
            $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $type {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Its name in arguments and results.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::generate::GenerateError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let name = text.trim().replace([' ', '-'], "_");
                let choices = Self::ALL.iter().copied();
                let found = choices.clone().find(|choice| choice.name().eq_ignore_ascii_case(&name));
                found.ok_or_else(|| Self::Err::unknown(text, $what, choices.map(Self::name)))
            }
        }
    };
}
pub(crate) use named_choices;

#[cfg(test)]
mod tests {
    use serde::{
        Deserialize,
        de::value::{Error, StrDeserializer},
    };

    use crate::generate::{Direction, DrumStyle};

    #[test]
    fn a_name_is_the_same_in_text_and_in_serde() {
        for &style in DrumStyle::ALL {
            assert_eq!(style.name().parse(), Ok(style));
            assert_eq!(DrumStyle::deserialize(StrDeserializer::<Error>::new(style.name())), Ok(style));
        }
        assert_eq!("Boom bap".parse(), Ok(DrumStyle::BoomBap));
    }

    #[test]
    fn a_wrong_name_gets_the_valid_ones() {
        let error = "sideways".parse::<Direction>().unwrap_err();
        assert_eq!(error.valid, ["up", "down", "updown", "random"]);
        assert_eq!(error.to_string(), "\"sideways\" is not a direction; use up, down, updown, random");
    }
}
