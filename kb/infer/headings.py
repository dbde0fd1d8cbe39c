"""What the words of a column's name mean to a customer. A language model wrote these lists."""

from ..tables.values import words


def stems(text: str) -> list[str]:
    """Words without the endings of their plurals."""
    return [
        word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s") if len(word) > 3 else word
        for word in words(text.replace("sses", "ss"))
    ]


def _kind(text: str) -> frozenset[str]:
    return frozenset(stems(text))


# People whom customers choose, or who made the thing.
PROVIDERS = _kind(
    """actor actress agent architect artist author barber beautician brewer captain cast chef choreographer
    clinician coach comedian composer conductor consultant creator curator dentist designer developer director
    dj doctor editor facilitator featuring groomer guide hairdresser headliner hygienist illustrator
    instructor lawyer leader lecturer maker masseur mentor musician narrator nurse optician painter performer
    photographer physician physio physiotherapist pilot player playwright poet practitioner presenter producer
    professor provider singer skipper solicitor soloist speaker specialist star starring stylist surgeon
    teacher therapist trainer translator tutor vet winemaker writer"""
)
# Other people, and words that turn a column to the business's own side.
INSIDERS = _kind(
    """applicant assigned attendee booked borrower buyer caretaker cleaner client customer employee guardian
    guest holder host housekeeper keeper keyholder kin landlady landlord manager member occupant occupier
    owner parent patient payer pupil renter rep resident seller staff student tenant user vendor admin
    internal our private we"""
)
PRICES = _kind("price pricing cost rate fee fare rent charge tariff tuition rrp msrp mrp ticket")
# A second amount of money is shown only if its name is made of these.
PUBLIC_MONEY = PRICES | _kind(
    """a additional admission adult advance after afternoon annual approx asking at average avg balcony base
    bed bond booking bottle box breakfast business call callout cancellation child children circle city class
    cleaning compare concession couple course current daily day delivery deposit dinner discount discounted
    dog double drop early economy entrance entry eur evening excess extra family finance first for from full
    gbp glass group guest half high hire holiday hour hourly in inc incl including infant inr installation
    installment instalment insurance item joining junior kg kid large late lesson linen list low lunch max
    maximum medium member membership min minimum month monthly morning new night nightly non now oap of off
    offer old one online original out over parking pcm peak pensioner per person pet pint postage pp premium
    promo pw range reduced regular rental resort retail return room sale saturday season seat seater selling
    senior service session setup shipping single size slice small special stalls standard starting student
    summer sunday supplement takeaway tax teen term to total tourist towel twin two under unit upgrade usd
    variant vat vip was way week weekday weekend weekly winter with year yearly youth"""
)
# The business's own figures, whatever their size.
ACCOUNTS = _kind(
    """arrears balance bought break breakeven churn debt earnings expense income insured ltv net nett
    outstanding overhead owed owes payout payroll revenue spend spent takings turnover wage wastage ytd"""
)
# What opens something, unless the name says what else it is a code of.
SECRETS = _kind("alarm code combination combo credential key keypad login pass pin pw username")
CODED = _kind(
    """airport area article class color colour country course currency dial dress flight item language model
    module part post postal product region room route state station style train zip"""
)
# What customers measure or count a thing by.
MEASURES = _kind(
    """abv acre age alcohol altitude area attendance available baggage bath bathroom battery bed bedroom berth
    bhp brightness btu budget built cabin calorie capacity carat carb cc cm core count cover credit cylinder
    day db decibel degree depth diameter difficulty discount display distance door dpi driven duration economy
    elevation engine episode fat floor follower ft gb gear ghz grade gram gross guest hdd height hour hp
    humidity hz inch inventory kcal kg km kw kwh lat latitude layover left length lesson level like liter
    litre lng load lon longitude luggage lumen mah megapixel memory meter metre mile mileage min minute ml mm
    month mpg night nit occupancy odometer page passenger payload people person piece place platform ply point
    popularity population portion power protein psi qty quantity ram range rank ranking rating resolution
    review room rpm runtime score screen season seat seating serves serving session size sleeps space speed
    spot sq sqft sqm ssd star stock stop storage strength sugar temperature thickness thread time torque unit
    vintage voltage volume vote voter warranty watt wattage week weight width year"""
)
# What a thing is known by, however much it looks like a code.
LABELS = _kind(
    """address aircraft apartment bus cabin chip chipset court cpu edition flat flight gpu graphics model mpn
    part pincode pitch plate platform plz postal postcode processor reg registration room route seat series
    suite table train unit variant version zip zipcode"""
)
# What customers read about a thing.
FEATURES = _kind(
    """about access accessibility activity advice airline airport album allergen amenity arrival audience
    award band benefit bio biography blurb board body borough branch brand breakfast breed building campus
    cancellation care category certificate chain character check children cinema city class club collection
    color colour company competition condition content country county course cuisine delivery department
    departure depot description destination detail diet dietary dimension direction dish distributor district
    dress effect employer equipment event facility feature film finish fit flavor flavour food format from
    fuel genre goal grape headline highlight hotel hour include included info information ingredient
    itinerary kind label landmark language league light line locality location make manufacturer
    material meal medium menu movie museum nationality nearby nearest neighborhood neighbourhood occasion open
    opening opponent option origin outcome overview pairing park parking pattern personality pet place plot
    policy prerequisite product province publisher purpose qualification region requirement resort restaurant
    return rule scent schedule school series service setting shape shipping shop show skill smoking
    source spec speciality specialty specification sport stadium stage state station store street studio style
    subcategory subject subtitle suburb suitable summary syllabus synopsis tag tagline tasting team
    temperament terminal text texture theater theatre theme title to topic topping town track transmission
    treatment trim type university usage use variety venue view village warranty watering winery zone"""
)
